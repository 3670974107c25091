import json
import time

import cv2
import numpy as np
import pytest
import torch

from train.config import load_config
from train.fit import Job, fit

COLOURS = {"Rouge vif": (220, 30, 30), "blue": (30, 30, 220)}


@pytest.fixture(scope="session")
def squares():
    """Writes a dataset of one red and one blue square per picture, labelled with polygons or only boxes."""

    def write(folder, count, seed=0, with_masks=True, names=tuple(COLOURS), ids=(1, 2)):
        rng, images, annotations = np.random.default_rng(seed), [], []
        folder.mkdir(parents=True, exist_ok=True)
        for number in range(count):
            picture = rng.integers(90, 150, (96, 128, 3), np.uint8)
            for colour, category, half in zip(COLOURS.values(), ids, rng.permutation(2), strict=True):
                side = int(rng.integers(28, 44))
                x, y = int(64 * half + rng.integers(2, 62 - side)), int(rng.integers(2, 94 - side))
                picture[y : y + side, x : x + side] = colour
                outline = [[x, y, x + side, y, x + side, y + side, x, y + side]] if with_masks else []
                entry = {"image_id": number, "category_id": category, "bbox": [x, y, side, side]}
                annotations.append({"id": len(annotations), "segmentation": outline, **entry})
            cv2.imwrite(str(folder / f"{number}.png"), picture[..., ::-1])
            images.append({"id": number, "file_name": f"{number}.png", "width": 128, "height": 96})
        categories = [{"id": number, "name": name} for number, name in zip(ids, names, strict=True)]
        document = {"images": images, "annotations": annotations, "categories": categories}
        (folder / "labels.json").write_text(json.dumps(document))
        return folder

    return write


@pytest.fixture(scope="session")
def train():
    """Trains a tiny model in this process. Keywords are config keys."""

    def run(out, data=(), real=(), val=None, **settings):
        config = load_config(None, {"steps": 2, "batch": 2, "crop": 64, "object_size": 24, **settings})
        fit(Job(config, list(data), list(real), val, out, time.monotonic(), cores=1))
        return json.loads((out / "run.json").read_text())

    return run


@pytest.fixture(autouse=True)
def one_thread():
    torch.set_num_threads(1)
