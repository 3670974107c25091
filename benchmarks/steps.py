"""Pixels trained on per CPU second, on one thread: ./run train-python -m benchmarks.steps DATASET"""

import itertools
import json
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import cv2
import torch
from detectron2 import model_zoo
from detectron2.modeling import build_model as build_stock_model
from detectron2.solver import build_optimizer
from detectron2.structures import BitMasks, Boxes, Instances
from detectron2.utils.events import EventStorage
from detectron2.utils.file_io import PathManager

from train.classes import open_labelled
from train.config import load_config
from train.examples.crops import Crops
from train.examples.example import IGNORED, Example
from train.examples.pool import Pool
from train.fit import working_side
from train.models.base import ModelSpec
from train.models.build import build_model
from train.optimiser import Optimiser

Step = Callable[[], int]
"""Takes a step, and returns how many pixels it saw."""


def ours(crops: Crops, spec: ModelSpec) -> Step:
    """Making the examples is on the clock."""
    model, numbers = build_model(spec, pretrained=True).train(), itertools.count()
    optimiser, config = Optimiser(model, crops.config), crops.config

    def step() -> int:
        optimiser.step(model, model.collate([crops[next(numbers), 0] for _ in range(config.batch)]), 0.5)
        return config.batch * config.crop**2

    return step


def stock(crops: Crops, spec: ModelSpec) -> Step:
    """detectron2's R50-FPN as its zoo defines it, on a batch that is made beforehand."""
    settings = model_zoo.get_config("COCO-InstanceSegmentation/mask_rcnn_R_50_FPN_3x.yaml")
    settings.MODEL.DEVICE, settings.MODEL.ROI_HEADS.NUM_CLASSES = "cpu", len(spec.classes)
    # Its weights are random here, and would otherwise diverge. They match few regions, which flatters it.
    settings.MODEL.PIXEL_STD, settings.SOLVER.BASE_LR = [57.0] * 3, 1e-6
    model = build_stock_model(settings).train()
    optimiser, batch = build_optimizer(settings, model), [_stock_input(crops[each, 0]) for each in range(2)]

    def step() -> int:
        optimiser.zero_grad()
        with EventStorage():
            torch.stack(list(model(batch).values())).sum().backward()
        optimiser.step()
        return len(batch) * crops.config.crop**2

    return step


def _stock_input(example: Example) -> dict[str, object]:
    things, size = (
        [each for each in example.things if each.class_number != IGNORED],
        example.picture.shape[:2],
    )
    instances = Instances(
        size,
        gt_boxes=Boxes(torch.tensor([each.box for each in things])),
        gt_classes=torch.tensor([each.class_number for each in things]),
        gt_masks=BitMasks(torch.stack([torch.from_numpy(each.bitmap > 0) for each in things])),
    )
    return {"image": torch.from_numpy(example.picture).permute(2, 0, 1), "instances": instances}


def rate(step: Step, steps: int) -> int:
    step()
    start = time.process_time()
    return round(sum(step() for _ in range(steps)) / (time.process_time() - start))


def main(dataset: Path) -> None:
    warnings.simplefilter("ignore")
    PathManager.set_logging(False)
    torch.set_num_threads(1)
    cv2.setNumThreads(0)
    config, labelled = load_config("cpu", {"coarse_share": 0}), open_labelled(dataset, {})
    pool = Pool([labelled], labelled.classes)
    side = working_side([pool], config.object_size)
    spec = ModelSpec(network=config.network, classes=labelled.classes, working_side=side, softening=0)
    crops = Crops(config, spec, pool, Pool([], labelled.classes))
    print(json.dumps({"ours": rate(ours(crops, spec), 20), "stock": rate(stock(crops, spec), 2)}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
