"""The pieces of training that are ours, against torchvision, pycocotools or arithmetic."""

import contextlib
import io
import json

import numpy as np
import pytest
import torch
from detectron2.structures import Boxes, Instances
from detectron2.utils.events import EventStorage
from hypothesis import given
from hypothesis import strategies as st
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from torchvision.ops import roi_align

from cocoset import masks
from cocoset.coco import read_dataset
from train import loop
from train.classes import class_numbers
from train.config import Network, load_config
from train.crops import Crops, Source
from train.detector import Detection
from train.fit import fit
from train.heads import IGNORED
from train.model import ModelSpec, build_model
from train.photometric import vary_camera, vary_targets
from train.pooling import Pooler
from train.scores import score

CLASSES = ["Rouge vif", "blue"]


@given(st.integers(0, 999))
def test_pooler_is_roi_align_on_the_level_that_suits_each_box(seed):
    generator = torch.Generator().manual_seed(seed)
    levels = [torch.randn(2, 4, 320 // s, 384 // s, generator=generator).bfloat16() for s in (8, 16, 32)]
    corners = torch.rand(2, 3, 2, generator=generator) * 60
    boxes = torch.cat(
        [corners, corners + torch.tensor([[41.3, 30.2], [131.7, 100.1], [301.1, 250.6]])], dim=2
    )
    pooled = Pooler(7, 80)(levels, [Boxes(each) for each in boxes]).view(2, 3, 4, 7, 7)
    for level, stride in enumerate((8, 16, 32)):
        expected = roi_align(
            levels[level].float(), list(boxes[:, level, None]), 7, 1 / stride, 1, aligned=True
        )
        assert torch.allclose(pooled[:, level], expected, atol=1e-3)


def test_a_crowd_region_is_neither_object_nor_background():
    spec = ModelSpec(network=Network(), classes=CLASSES, working_side=128, anchor_sizes=[[16], [32], [64]])
    model = build_model(spec, pretrained=False)
    thing, crowd, elsewhere = [0.0, 0, 30, 30], [60.0, 60, 120, 120], [0.0, 80, 30, 110]
    target = Instances(
        (128, 128), gt_boxes=Boxes(torch.tensor([thing, crowd])), gt_classes=torch.tensor([1, IGNORED])
    )
    candidates = Boxes(torch.tensor([thing, crowd, [70.0, 70, 90, 90], elsewhere]))
    with EventStorage():
        [labels], _ = model.proposal_generator.label_and_sample_anchors([candidates], [target])
        [regions] = model.roi_heads.label_and_sample_proposals(
            [Instances((128, 128), proposal_boxes=candidates)], [target]
        )
    assert labels.tolist() == [1, -1, -1, 0]
    taught = dict(
        zip(map(tuple, regions.proposal_boxes.tensor.tolist()), regions.gt_classes.tolist(), strict=True)
    )
    assert (taught[tuple(thing)], taught[tuple(elsewhere)]) == (1, len(CLASSES))
    assert not any(left >= 60 for left, *_ in taught)


@pytest.mark.parametrize("working_side", [45, 110, 200])
def test_masks_stay_on_their_objects_in_turned_scaled_and_mirrored_crops(squares, tmp_path, working_side):
    dataset = read_dataset(squares(tmp_path, 3))
    augment = {"rotation": 180, "mirror": True, "photometric": 0, "per_target": 0}
    config = load_config(None, {"crop": 96, "augment": augment, "distort": False})
    crops = Crops(
        config,
        CLASSES,
        working_side,
        [Source(s, class_numbers(dataset, CLASSES)) for s in dataset.samples],
        [],
    )
    overlaps = []
    for example in map(crops.__getitem__, range(30)):
        red, _, blue = example["image"].int()
        objects = example["instances"]
        for bitmap, number, box in zip(objects.bitmaps, objects.gt_classes, objects.gt_boxes, strict=True):
            if number != IGNORED:
                painted = (red - blue if number == 0 else blue - red) > 95
                overlaps.append((painted & bitmap).sum() / (painted | bitmap).sum())
                rows, columns = torch.nonzero(bitmap).T
                assert box.tolist() == [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
    assert len(overlaps) > 30
    assert np.mean(overlaps) > 0.93
    assert torch.equal(crops[7]["image"], crops[7]["image"])


@given(st.integers(0, 999), st.integers(0, 2))
def test_augmentation_keeps_a_targets_hue(seed, channel):
    rng, picture = np.random.default_rng(seed), np.full((24, 24, 3), 40, np.uint8)
    picture[..., channel] = 170
    varied = vary_camera(rng, vary_targets(rng, picture, [np.ones((24, 24), bool)], 1), 1).mean(axis=(0, 1))
    weak, middle, strong = np.sort(varied)
    assert varied.argmax() == channel
    assert (middle - weak) / (strong - weak) < 0.3


def detections(dataset, shift=lambda: 0, confidence=lambda: 0.9):
    def detect(sample, annotation):
        box = [annotation["bbox"][0] + shift(), *annotation["bbox"][1:]]
        outline = sample.rle({"segmentation": [masks.box_polygon(box)]})
        return Detection(
            class_numbers(dataset, CLASSES)[annotation["category_id"]], confidence(), box, outline
        )

    return [[detect(sample, each) for each in sample.annotations] for sample in dataset.samples]


def test_perfect_and_absent_detections_with_ids_from_0_and_other_spellings(squares, tmp_path):
    dataset = read_dataset(squares(tmp_path, 2, names=("ROUGE VIF ", "Blue"), ids=(7, 0)))
    perfect, nothing = (score(dataset, CLASSES, found) for found in (detections(dataset), [[], []]))
    for kind in ("bbox", "segm"):
        assert [perfect[kind][key] for key in ("AP", "AP50", "AP75", "AR100")] == [100] * 4
        assert nothing[kind]["AP"] == nothing[kind]["per_class"]["blue"]["AR100"] == 0


def test_scores_are_pycocotools_own(squares, tmp_path):
    rng, dataset = np.random.default_rng(0), read_dataset(squares(tmp_path, 12))
    found = detections(dataset, lambda: int(rng.integers(0, 14)), rng.random)
    ours = score(dataset, CLASSES, found)
    truth = COCO()
    truth.dataset = {"info": {}, **json.loads(dataset.path.read_text())}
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
            expected = 100 * evaluation.stats[[0, 1, 2, 8]]
            assert 10 < expected[0] < 90
            assert [ours[kind][name] for name in ("AP", "AP50", "AP75", "AR100")] == pytest.approx(
                expected, abs=0.01
            )


def test_an_interrupted_run_resumes_from_its_checkpoint(squares, tmp_path, monkeypatch):
    config = load_config(None, {"steps": 5, "batch": 1, "crop": 64, "object_size": 24})
    data, real_step, rates = [squares(tmp_path / "data", 2)], loop.take_step, []

    def step(model, optimiser, batch):
        rates.append(optimiser.param_groups[-1]["lr"])
        if len(rates) == 4:
            raise KeyboardInterrupt
        return real_step(model, optimiser, batch)

    monkeypatch.setattr(loop, "take_step", step)
    monkeypatch.setattr(loop, "_CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        fit(config, data, [], None, tmp_path / "run", 0)
    fit(config, data, [], None, tmp_path / "run", 0)
    # The fourth step is taken again, and then the fifth, on the way down from 30% to the end.
    assert rates[3:] == pytest.approx(np.array([0.4, 0.4, 0.2]) / 0.7 * config.learning_rate)
    assert {path.name for path in (tmp_path / "run").iterdir()} == {"run.json", "model.pt"}
