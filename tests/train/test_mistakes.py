"""The confusions and mistakes that `report` shows for a run."""

import json
import re

import numpy as np
import pytest

from cocoset.report.findings import Region
from train.classes import open_labelled
from train.detection import Detection
from train.scoring.mistakes import Outcomes
from train.scoring.review import findings
from train.scoring.scores import Scorer


def square(number, left, score=None, side=10):
    return Region(class_number=number, bbox=[left, 0, side, side], segmentation=None, score=score)


def test_each_mistake_has_its_cause():
    objects = [square(0, left) for left in (0, 100, 200, 300, 400)]
    found = [
        square(0, 0, 0.9),
        square(0, 1, 0.8),
        square(1, 100, 0.7),
        square(0, 200, 0.2),
        square(0, 305, 0.6),
        square(1, 500, 0.55),
        square(0, 610, 0.95),
        square(1, 700, 0.1),
    ]
    outcomes = Outcomes(0, objects, [square(0, 600, side=50)], found, 0.5)
    assert outcomes.confusions() == {(0, 0): 1, (0, 1): 1, (0, None): 3, (None, 0): 2, (None, 1): 1}
    misses = {each.label.bbox[0]: each.cause for each in outcomes.misses()}
    assert misses == {100: "class", 200: "score", 300: "box", 400: "nothing"}
    alarms = {each.detection.bbox[0]: each.cause for each in outcomes.false_alarms()}
    assert alarms == {1: "duplicate", 100: "class", 305: "box", 500: "nothing"}


def test_the_right_class_wins_an_object_from_a_surer_wrong_one():
    outcomes = Outcomes(0, [square(0, 0)], [], [square(1, 0, 0.9), square(0, 1, 0.6)], 0.5)
    assert outcomes.confusions() == {(0, 0): 1, (None, 1): 1}
    assert (list(outcomes.misses()), [each.cause for each in outcomes.false_alarms()]) == ([], ["class"])


def test_images_with_no_objects_or_no_detections():
    assert Outcomes(0, [], [], [square(1, 0, 0.9)], 0.5).confusions() == {(None, 1): 1}
    assert [each.cause for each in Outcomes(0, [square(0, 0)], [], [], 0.5).misses()] == ["nothing"]


def test_counts_agree_with_pycocotools_and_the_worst_come_first(squares, tmp_path):
    labelled, rng = open_labelled(squares(tmp_path, 30, with_masks=False), {}), np.random.default_rng(0)
    detections = [
        [
            Detection(int(rng.integers(2)), rng.random(), (each["bbox"] + rng.normal(0, 4, 4)).tolist(), None)
            for each in sample.annotations * 2
        ]
        for sample in labelled.dataset.samples
    ]
    scores = Scorer(labelled, labelled.classes).scores(detections)
    found, everything = (
        findings(labelled, labelled.classes, detections, scores, None, most) for most in (4, 999)
    )
    right, best = (
        sum(count for ours, theirs, count in found.confusions if ours == theirs),
        scores["threshold"],
    )
    assert right + found.miss_count == 60
    assert 100 * right / 60 == pytest.approx(best["recall"], abs=0.01)
    assert 100 * right / (right + found.false_alarm_count) == pytest.approx(best["precision"], abs=0.01)
    alarms = [(each.detection.score, each.detection.class_number) for each in everything.false_alarms]
    surest = [each for number in (0, 1) for each in sorted(a for a in alarms if a[1] == number)[-2:]]
    assert [each.detection.score for each in found.false_alarms] == [
        a for a, _ in sorted(surest, reverse=True)
    ]
    areas = [each.label.bbox[2] * each.label.bbox[3] for each in everything.misses]
    assert len(areas) == found.miss_count and areas == sorted(areas, reverse=True)


def test_report_scores_a_run_on_its_own_validation_set(command, train, squares, tmp_path):
    data, run = squares(tmp_path / "data", 2), tmp_path / "run"
    train(run, [data], val=data)
    command("report", run, "--min-score", 1, "--pictures", 3)
    page = (run / "report.html").read_text()
    mistakes = json.loads(re.search(r'id="data">(.*?)</script>', page)[1])["mistakes"]
    assert (len(mistakes["misses"]), mistakes["false-alarms"]) == (3, [])
    assert "3 of 4: the largest" in page
