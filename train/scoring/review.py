"""The part of `report` that needs the model: a run's scores, confusions and worst mistakes."""

import bisect
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from cocoset.report.findings import Findings, Mistake, Region
from cocoset.samples import Sample
from cocoset.visibility import visible_share
from train.classes import Labelled, Renames
from train.detection import Detection
from train.scoring.evaluate import detect_all, open_for_scoring
from train.scoring.mistakes import Outcomes
from train.scoring.scores import Scorer
from train.threshold import DEFAULT_MIN_SCORE


def review(run: Path, source: Path, renames: Renames, min_score: float | None, most: int) -> Findings:
    detector, labelled = open_for_scoring(run, source, renames)
    scorer = Scorer(labelled, detector.spec.classes)
    detections = detect_all(detector, labelled.dataset, scorer.has_masks)
    return findings(labelled, detector.spec.classes, detections, scorer.scores(detections), min_score, most)


def findings(
    labelled: Labelled,
    classes: list[str],
    detections: list[list[Detection]],
    scores: dict[str, Any],
    min_score: float | None,
    most: int,
) -> Findings:
    """With `most` mistakes of each kind. `min_score` defaults to the one with the best F1."""
    if min_score is None:
        min_score = scores["threshold"]["score"] if scores["threshold"] else DEFAULT_MIN_SCORE
    samples, numbers = labelled.dataset.samples, labelled.numbers(classes)
    confusions: Counter[tuple[int | None, int | None]] = Counter()
    misses, false_alarms = _Worst(most), _Worst(most)
    for image, (sample, found) in enumerate(zip(samples, detections, strict=True)):
        objects, crowds = (_labels(sample, numbers, crowd) for crowd in (False, True))
        outcomes = Outcomes(image, objects, crowds, [Region(**vars(each)) for each in found], min_score)
        confusions += outcomes.confusions()
        for miss in outcomes.misses():
            assert miss.label
            share = miss.label.bbox[2] * miss.label.bbox[3] / (sample.image["width"] * sample.image["height"])
            visible = 1 if miss.label.visible is None else miss.label.visible
            misses.offer(miss, miss.label.class_number, share * visible)
        for alarm in outcomes.false_alarms():
            assert alarm.detection
            false_alarms.offer(alarm, alarm.detection.class_number, alarm.detection.score or 0)
    shown = {each.image: samples[each.image] for each in [*misses.chosen(), *false_alarms.chosen()]}
    return Findings(
        classes=classes,
        unscored=labelled.strangers(classes),
        images=len(samples),
        scores=scores,
        min_score=min_score,
        confusions=[(*pair, count) for pair, count in confusions.items()],
        misses=misses.chosen(),
        false_alarms=false_alarms.chosen(),
        miss_count=misses.offered,
        false_alarm_count=false_alarms.offered,
        files={image: (each.image["file_name"], each.file() or Path()) for image, each in shown.items()},
    )


def _labels(sample: Sample, numbers: dict[int, int], crowd: bool) -> list[Region]:
    return [
        Region(
            class_number=numbers[each["category_id"]],
            bbox=each["bbox"],
            segmentation=sample.rle(each),
            visible=visible_share(each),
        )
        for each in sample.annotations
        if each["category_id"] in numbers and bool(each["iscrowd"]) == crowd
    ]


class _Worst:
    """Classes take turns, or one large or difficult class would fill the page."""

    def __init__(self, most: int) -> None:
        self._most, self.offered = most, 0
        self._by_class: dict[int, list[tuple[float, Mistake]]] = defaultdict(list)

    def offer(self, mistake: Mistake, class_number: int, gravity: float) -> None:
        self.offered += 1
        kept = self._by_class[class_number]
        bisect.insort(kept, (gravity, mistake), key=lambda each: -each[0])
        del kept[self._most :]

    def chosen(self) -> list[Mistake]:
        """The gravest first."""
        turns = [(turn, *each) for kept in self._by_class.values() for turn, each in enumerate(kept)]
        taken = sorted(turns, key=lambda each: (each[0], -each[1]))[: self._most]
        return [mistake for _, _, mistake in sorted(taken, key=lambda each: -each[1])]
