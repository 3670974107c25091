"""COCO's scores, from 0 to 100."""

import contextlib
import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from cocoset import masks
from cocoset.coco import Dataset
from train.classes import class_numbers
from train.detector import Detection


def score(dataset: Dataset, classes: list[str], detections: list[list[Detection]]) -> dict[str, Any]:
    """`detections` has a list for each image. `segm` is None unless all objects have masks."""
    numbers = class_numbers(dataset, classes)
    truth = [
        {
            **each,
            "image_id": image,
            "category_id": numbers[each["category_id"]],
            "segmentation": sample.rle(each),
        }
        for image, sample in enumerate(dataset.samples)
        for each in sample.annotations
        if each["category_id"] in numbers
    ]
    scores: dict[str, Any] = {"bbox": None, "segm": None}
    for kind in ("bbox", "segm") if all(each["segmentation"] for each in truth) else ("bbox",):
        found = [
            {
                **vars(each),
                "image_id": image,
                "category_id": each.class_number,
                "area": each.bbox[2] * each.bbox[3] if kind == "bbox" else masks.area(each.segmentation),
            }
            for image, some in enumerate(detections)
            for each in some
        ]
        with contextlib.redirect_stdout(io.StringIO()):
            evaluation = COCOeval(_indexed(dataset, classes, truth), _indexed(dataset, classes, found), kind)
            evaluation.params.areaRng, evaluation.params.maxDets = [[0, np.inf]], [100]
            evaluation.evaluate()
            evaluation.accumulate()
        precision, recall = evaluation.eval["precision"][..., 0, 0], evaluation.eval["recall"][..., 0, 0]
        present = np.flatnonzero(recall[0] >= 0)
        per_class = {
            classes[number]: _summary(precision[..., number], recall[:, number]) for number in present
        }
        scores[kind] = {**_summary(precision[..., present], recall[:, present]), "per_class": per_class}
    return scores


def _summary(precision: NDArray[np.float64], recall: NDArray[np.float64]) -> dict[str, float]:
    """The first axis of each is the IoU threshold, from 0.5 in steps of 0.05."""
    values = {"AP": precision, "AP50": precision[0], "AP75": precision[5], "AR100": recall}
    return {name: round(100 * float(value.mean()), 2) for name, value in values.items()}


def _indexed(dataset: Dataset, classes: list[str], annotations: list[dict[str, Any]]) -> COCO:
    index = COCO()
    index.dataset = {
        "images": [{**sample.image, "id": number} for number, sample in enumerate(dataset.samples)],
        "categories": [{"id": number} for number in range(len(classes))],
        # pycocotools takes a match with id 0 for no match.
        "annotations": [{**each, "id": number} for number, each in enumerate(annotations, 1)],
    }
    index.createIndex()
    return index
