"""Which detections hit which objects, by COCO's rules, and the AP that follows."""

import contextlib
import io
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

Entry = dict[str, Any]
"""A COCO annotation or result, whose `image_id` and `category_id` count from 0."""
Floats = NDArray[np.float64]

_RECALLS = np.linspace(0, 1, 101)


@dataclass(frozen=True)
class Matches:
    """One class's detections, best first. Arrays of two axes have a row for each IoU from 0.5 to 0.95."""

    scores: Floats
    images: NDArray[np.int64]
    hits: NDArray[np.bool_]
    false_alarms: NDArray[np.bool_]
    objects: NDArray[np.int64]
    """How many there are to find in each image."""

    def summary(self, copies: NDArray[np.int64]) -> Floats:
        """Average precision, then recall, at each IoU, had the dataset so many copies of each image."""
        wanted = self.objects @ copies
        if not wanted:
            return np.full((2, len(self.hits)), np.nan)
        right, wrong = (
            np.cumsum(each * copies[self.images], axis=1) for each in (self.hits, self.false_alarms)
        )
        precisions = np.pad(right / np.maximum(right + wrong, 1), ((0, 0), (0, 1)))
        best_to_come = np.maximum.accumulate(precisions[:, ::-1], axis=1)[:, ::-1]
        averages = [
            row[np.searchsorted(found / wanted, _RECALLS)].mean()
            for row, found in zip(best_to_come, right, strict=True)
        ]
        return np.array([averages, right.max(axis=1, initial=0) / wanted])


def match(
    truth: list[Entry], found: list[Entry], images: int, kind: str, bands: list[tuple[float, float]]
) -> list[dict[int, Matches]]:
    """For each band of the entries' `area`, the matches of each class that has objects in it."""
    with contextlib.redirect_stdout(io.StringIO()):
        evaluation = COCOeval(_indexed(truth, truth, images), _indexed(found, truth, images), kind)
        evaluation.params.areaRng, evaluation.params.maxDets = bands, [100]
        evaluation.evaluate()
    classes = [int(number) for number in evaluation.params.catIds]
    results = np.array(evaluation.evalImgs, object).reshape(len(classes), len(bands), images)
    return [
        {
            number: _gathered([each for each in results[place, band] if each], images)
            for place, number in enumerate(classes)
            if any(each and not each["gtIgnore"].all() for each in results[place, band])
        }
        for band in range(len(bands))
    ]


def _gathered(results: list[Entry], images: int) -> Matches:
    scores = np.concatenate([each["dtScores"] for each in results])
    order = np.argsort(-scores, kind="stable")
    matched, ignored = (
        np.concatenate([each[key] for each in results], axis=1)[:, order] > 0
        for key in ("dtMatches", "dtIgnore")
    )
    numbers = np.array([each["image_id"] for each in results])
    objects = np.zeros(images, np.int64)
    objects[numbers] = [np.count_nonzero(each["gtIgnore"] == 0) for each in results]
    owners = np.repeat(numbers, [len(each["dtScores"]) for each in results])
    return Matches(scores[order], owners[order], matched & ~ignored, ~matched & ~ignored, objects)


def _indexed(entries: list[Entry], truth: list[Entry], images: int) -> COCO:
    index = COCO()
    index.dataset = {
        # Masks are RLE already, so no size is needed.
        "images": [{"id": number, "width": 0, "height": 0} for number in range(images)],
        "categories": [{"id": number} for number in {each["category_id"] for each in truth}],
        # pycocotools takes a match with id 0 for no match.
        "annotations": [{**each, "id": number} for number, each in enumerate(entries, 1)],
    }
    index.createIndex()
    return index
