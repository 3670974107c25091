import json

import cv2
import numpy as np
import pytest

from cluttergen.distortions import Context, SceneObject


def textured(height, width, seed=0):
    """Detail at several scales, in the middle tones."""
    rng = np.random.default_rng(seed)
    cells = (1, 4, 16)
    layers = [rng.integers(10, 76, (height // cell + 1, width // cell + 1, 3), np.uint8) for cell in cells]
    return sum(cv2.resize(layer, (width, height)) for layer in layers)


@pytest.fixture(scope="session")
def texture():
    return textured


@pytest.fixture(scope="session")
def block():
    """Makes an object that fills a box."""

    def make(name, left, top, width, height, **options):
        return SceneObject(name, np.ones((height, width), bool), (left, top), **options)

    return make


@pytest.fixture(scope="session")
def scene(block):
    """A small crop with the paper's pixel lengths: two markers before a receding floor and sky."""
    depth = np.repeat(np.geomspace(20, 1, 120, dtype=np.float32)[:, None], 160, axis=1)
    depth[:10] = np.inf
    depth[60:90, 20:110], depth[25:40, 90:150] = 1.5, 5
    objects = [block("red", 20, 60, 90, 30), block("blue", 90, 25, 60, 15)]
    return textured(120, 160), Context(depth, objects, diagonal=800)


@pytest.fixture
def photos(tmp_path):
    """Writes a dataset of 64×48 photos. Each has a polygon; `change` edits the COCO document first."""

    def write(count=4, change=None):
        folder = tmp_path / "my photos é"
        (folder / "img").mkdir(parents=True)
        document = {"info": {"year": 2020}, "categories": [{"id": 0, "name": "Marker"}]}
        document.update(images=[], annotations=[])
        for number in range(count):
            name = f"img/Photo {number}.png"
            cv2.imwrite(str(folder / name), textured(48, 64, number))
            document["images"].append({"id": 10 * number, "file_name": name, "width": 64, "height": 48})
            annotation = {"id": 100 - number, "image_id": 10 * number, "category_id": 0, "iscrowd": 0}
            annotation.update(segmentation=[[8, 16, 48, 16, 48, 32, 8, 32]], bbox=[8, 16, 40, 16], area=640)
            document["annotations"].append(annotation)
        if change:
            change(document, folder)
        (folder / "labels.json").write_text(json.dumps(document))
        return folder

    return write
