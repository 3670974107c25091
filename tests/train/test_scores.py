"""Scores, against pycocotools and arithmetic."""

import contextlib
import io
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from cocoset import masks
from train.classes import open_labelled
from train.detection import Detection
from train.scoring.matching import match
from train.scoring.scores import Scorer

CLASSES = ["Rouge vif", "blue"]


def detections(labelled, shift=lambda annotation: 0, confidence=lambda: 0.9):
    def detect(sample, annotation):
        box = [annotation["bbox"][0] + shift(annotation), *annotation["bbox"][1:]]
        outline = sample.rle({"segmentation": [masks.box_polygon(box)]})
        return Detection(labelled.numbers(CLASSES)[annotation["category_id"]], confidence(), box, outline)

    return [[detect(sample, each) for each in sample.annotations] for sample in labelled.dataset.samples]


def test_perfect_and_absent_detections_with_ids_from_0_no_info_and_other_spellings(squares, tmp_path):
    labelled = open_labelled(squares(tmp_path, 2, names=("ROUGE VIF ", "Blue"), ids=(7, 0)), {})
    perfect, nothing = map(Scorer(labelled, CLASSES).scores, (detections(labelled), [[], []]))
    for kind in ("bbox", "segm"):
        assert [perfect[kind][key] for key in ("AP", "AP50", "AP75", "AR100")] == [100] * 4
        assert perfect[kind]["AP_interval"] == [100, 100]
        assert nothing[kind]["AP"] == nothing[kind]["per_class"]["blue"]["AR100"] == 0
    assert nothing["threshold"] is None


def test_scores_are_pycocotools_own(squares, tmp_path):
    rng, labelled = np.random.default_rng(0), open_labelled(squares(tmp_path, 20), {})
    found = detections(labelled, lambda _: int(rng.integers(0, 14)), rng.random)
    ours = Scorer(labelled, CLASSES).scores(found)
    truth = COCO()
    truth.dataset = {"info": {}, **json.loads(labelled.dataset.path.read_text())}
    for each in truth.dataset["annotations"]:
        each.update(id=each["id"] + 1, iscrowd=0, area=each["bbox"][2] ** 2)
    with contextlib.redirect_stdout(io.StringIO()):
        truth.createIndex()
        for kind, key in (("bbox", "bbox"), ("segm", "segmentation")):
            results = [
                {
                    "image_id": image,
                    "category_id": each.class_number + 1,
                    "score": each.score,
                    key: getattr(each, key),
                }
                for image, some in enumerate(found)
                for each in some
            ]
            evaluation = COCOeval(truth, truth.loadRes(results), kind)
            evaluation.evaluate()
            evaluation.accumulate()
            evaluation.summarize()
            expected, scores = 100 * evaluation.stats[[0, 1, 2, 8, 3, 4]], ours[kind]
            assert 10 < expected[0] < 90
            overall = [scores[name] for name in ("AP", "AP50", "AP75", "AR100")]
            by_size = [each["AP"] for each in scores["by_size"].values()]
            assert overall + by_size == pytest.approx(expected, abs=0.01)
            assert scores["AP_interval"][0] < scores["AP"] < scores["AP_interval"][1]


@given(st.integers(0, 999))
@settings(max_examples=15)
def test_counting_an_image_twice_is_the_same_as_holding_it_twice(seed):
    rng = np.random.default_rng(seed)
    copies = rng.multinomial(5, [0.2] * 5)
    shifts, scores = rng.uniform(0, 6, (5, 3)), rng.random((5, 3))

    def matches(images):
        common = {"category_id": 0, "area": 100, "iscrowd": 0}
        truth = [{**common, "image_id": place, "bbox": [0, 0, 10, 10]} for place in range(5)]
        found = [
            {**common, "image_id": place, "bbox": [shift, 0, 10, 10], "score": score}
            for place, image in enumerate(images)
            for shift, score in zip(shifts[image], scores[image], strict=True)
        ]
        return match(truth, found, 5, "bbox", [(0, np.inf)])[0][0]

    repeated = matches(np.repeat(range(5), copies)).summary(np.ones(5, int))
    assert matches(range(5)).summary(copies) == pytest.approx(repeated)


def test_the_interval_is_that_of_a_share_of_the_images(squares, tmp_path):
    labelled = open_labelled(squares(tmp_path, 100), {})
    half = [some * (number % 2) for number, some in enumerate(detections(labelled))]
    # AP is then the recall, a binomial share of 100 with a standard deviation of 5.
    assert Scorer(labelled, CLASSES).scores(half)["bbox"]["AP_interval"] == pytest.approx([40.2, 59.8], abs=2)


def test_occlusion_bands_and_the_threshold(squares, tmp_path):
    file = squares(tmp_path, 6) / "labels.json"
    document = json.loads(file.read_text())
    for each in document["annotations"]:
        each["visible_fraction"] = [1, 0.7, 0.2][each["image_id"] % 3]
    file.write_text(json.dumps(document))
    labelled = open_labelled(file, {})
    found = detections(labelled, lambda each: 200 * (each["visible_fraction"] < 0.5))
    found = [
        [Detection(**{**vars(d), "score": 0.3 if d.bbox[0] > 200 else 0.7}) for d in some] for some in found
    ]
    scores = Scorer(labelled, CLASSES).scores(found)
    bands = {name: each["AP"] for name, each in scores["bbox"]["by_occlusion"].items()}
    assert bands == {"under 10%": 100, "10-50%": 100, "over 50%": 0}
    assert scores["threshold"] == pytest.approx({"score": 0.5, "precision": 100, "recall": 66.67}, abs=0.011)
