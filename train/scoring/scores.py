"""COCO's scores from 0 to 100: overall, by class, size and occlusion, with an interval and a threshold."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cocoset import masks
from cocoset.visibility import visible_share
from train.classes import Labelled
from train.detection import Detection
from train.scoring.matching import Entry, Floats, Matches, match

_EVERYTHING = (0.0, math.inf)
_SIZES = {"small": (0.0, 32.0**2), "medium": (32.0**2, 96.0**2), "large": (96.0**2, math.inf)}
_HIDDEN_SHARES = {"under 10%": (0.0, 0.1), "10-50%": (0.1, 0.5), "over 50%": (0.5, math.inf)}
_RESAMPLES = 400


class Scorer:
    """`detections` always has a list for each of the dataset's images."""

    def __init__(self, labelled: Labelled, classes: list[str]) -> None:
        numbers, samples = labelled.numbers(classes), labelled.dataset.samples
        self._classes, self._images = classes, len(samples)
        self._truth = [
            {
                **{key: each[key] for key in ("bbox", "area", "iscrowd")},
                "image_id": image,
                "category_id": numbers[each["category_id"]],
                "segmentation": sample.rle(each),
                "visible": visible_share(each),
            }
            for image, sample in enumerate(samples)
            for each in sample.annotations
            if each["category_id"] in numbers
        ]
        objects = [each for each in self._truth if not each["iscrowd"]]
        self.has_masks = all(each["segmentation"] for each in objects)
        self._has_occlusion = all(each["visible"] is not None for each in objects)

    def box_ap(self, detections: list[list[Detection]]) -> float:
        [matches] = match(self._truth, _entries(detections, "bbox"), self._images, "bbox", [_EVERYTHING])
        return self._summary(matches.values())["AP"]

    def scores(self, detections: list[list[Detection]]) -> dict[str, Any]:
        """`segm` is None unless all objects have masks."""
        boxes, threshold = self._of_kind(detections, "bbox")
        outlines = self._of_kind(detections, "segm")[0] if self.has_masks else None
        return {"bbox": boxes, "segm": outlines, "threshold": threshold}

    def _of_kind(self, detections: list[list[Detection]], kind: str) -> tuple[dict[str, Any], Any]:
        truth = [each for each in self._truth if kind == "bbox" or each["segmentation"]]
        found = _entries(detections, kind)
        everything, *by_size = match(truth, found, self._images, kind, [_EVERYTHING, *_SIZES.values()])
        scores = {
            **self._summary(everything.values()),
            "AP_interval": self._interval(everything),
            "per_class": {
                self._classes[number]: self._summary([each]) for number, each in everything.items()
            },
            "by_size": self._by_band(_SIZES, by_size),
            "by_occlusion": self._by_occlusion(truth, found, kind) if self._has_occlusion else {},
        }
        return scores, _best_threshold(everything)

    def _by_occlusion(self, truth: list[Entry], found: list[Entry], kind: str) -> dict[str, Any]:
        # The hidden share stands in for the area. A false alarm has none, so NaN puts it in every band.
        truth = [{**each, "area": 1 - (each["visible"] or 0) + 1e-9} for each in truth]
        found = [{**each, "area": math.nan} for each in found]
        bands = list(_HIDDEN_SHARES.values())
        return self._by_band(_HIDDEN_SHARES, match(truth, found, self._images, kind, bands))

    def _by_band(self, names: Iterable[str], bands: list[dict[int, Matches]]) -> dict[str, Any]:
        return {name: self._summary(each.values()) for name, each in zip(names, bands, strict=True) if each}

    def _summary(self, matches: Iterable[Matches]) -> dict[str, float]:
        precision, recall = _over_classes(matches, np.ones(self._images, np.int64))
        values = {"AP": precision.mean(), "AP50": precision[0], "AP75": precision[5], "AR100": recall.mean()}
        return {name: round(100 * float(value), 2) for name, value in values.items()}

    def _interval(self, matches: dict[int, Matches]) -> list[float]:
        """The middle 95% of AP over datasets drawn from this one's images, with replacement."""
        rng, chances = np.random.default_rng(0), np.full(self._images, 1 / self._images)
        draws = (rng.multinomial(self._images, chances) for _ in range(_RESAMPLES))
        values = np.array([_over_classes(matches.values(), copies)[0].mean() for copies in draws])
        return [round(100 * float(end), 2) for end in np.nanpercentile(values, [2.5, 97.5])]


def _over_classes(matches: Iterable[Matches], copies: NDArray[np.int64]) -> Floats:
    summaries = [each.summary(copies) for each in matches]
    return np.asarray(np.mean([each for each in summaries if not np.isnan(each[0, 0])] or summaries, axis=0))


def _entries(detections: list[list[Detection]], kind: str) -> list[Entry]:
    return [
        {
            **vars(each),
            "image_id": image,
            "category_id": each.class_number,
            "area": masks.area(each.segmentation)
            if kind == "segm" and each.segmentation
            else each.bbox[2] * each.bbox[3],
        }
        for image, some in enumerate(detections)
        for each in some
    ]


def _best_threshold(matches: dict[int, Matches]) -> dict[str, float] | None:
    """Among the scores 0.01 apart, the middle one of those with the best F1 at an IoU of 0.5."""
    scores = np.concatenate([each.scores for each in matches.values()])
    hits = np.concatenate([each.hits[0] for each in matches.values()])
    false_alarms = np.concatenate([each.false_alarms[0] for each in matches.values()])
    objects = sum(int(each.objects.sum()) for each in matches.values())
    thresholds = np.arange(1, 100) / 100
    right, wrong = ((scores[each, None] >= thresholds).sum(axis=0) for each in (hits, false_alarms))
    if not right.any():
        return None
    f1 = 2 * right / (right + wrong + objects)
    tied = np.flatnonzero(f1 == f1.max())
    best = tied[len(tied) // 2]
    return {
        "score": float(thresholds[best]),
        "precision": round(100 * float(right[best] / (right[best] + wrong[best])), 2),
        "recall": round(100 * float(right[best] / objects), 2),
    }
