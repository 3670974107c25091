"""The parts of the models that are ours, against torchvision or arithmetic."""

import pickle

import numpy as np
import pytest
import timm
import torch
from detectron2.structures import Boxes, Instances
from detectron2.utils.events import EventStorage
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import save_file
from torchvision import ops

from cocoset.errors import UserError
from train import runs
from train.config import Network, load_config
from train.examples.example import IGNORED, Example, Thing
from train.models import boxes
from train.models.base import ModelSpec
from train.models.batch import collate
from train.models.build import build_model, inherit
from train.models.dense import DenseProposer, assign
from train.models.pooling import pool
from train.models.regions import label
from train.optimiser import rate_factor

CLASSES = ["Rouge vif", "blue"]
ZOO = {"kind": "zoo", "backbone": "mask_rcnn_R_50_FPN_3x", "regions": 16}
THING, CROWD, IN_CROWD, ELSEWHERE = [0, 0, 30, 30], [60, 60, 120, 120], [70, 70, 90, 90], [0, 80, 30, 110]


def spec(classes=CLASSES, **network):
    return ModelSpec(network=Network(**network), classes=classes, working_side=128, softening=0)


def example(*things):
    def thing(number, box):
        bitmap = np.zeros((128, 128), np.uint8)
        bitmap[box[1] : box[3], box[0] : box[2]] = 255
        return Thing(number, bitmap, True)

    return Example(
        np.zeros((128, 128, 3), np.uint8), [thing(*each) for each in things], np.random.default_rng(0)
    )


def random_boxes(seed, *shape, most=55):
    corners = torch.rand(*shape, 4, generator=torch.Generator().manual_seed(seed)) * (most - 1) + 1
    return torch.cat([corners[..., :2], corners[..., :2] + corners[..., 2:]], -1) + 8


@given(st.integers(0, 999))
def test_pooling_is_roi_align(seed):
    features = torch.randn(2, 4, 16, 20, generator=torch.Generator().manual_seed(seed))
    regions = random_boxes(seed, 2, 3)
    expected = ops.roi_align(features, list(regions), 7, 1 / 8, 1, aligned=True)
    assert torch.allclose(pool(features, regions, 7, 8), expected, atol=1e-4)


def test_pooling_a_large_box_averages_rather_than_skips():
    stripes = (torch.arange(64) % 2).float().expand(1, 1, 64, 64)
    assert torch.allclose(pool(stripes, torch.tensor([[[36.0, 36, 484, 484]]]), 7, 8), torch.tensor(0.5))


@given(st.integers(0, 999))
def test_overlaps_are_torchvisions(seed):
    a, b = random_boxes(seed, 2, 5)
    assert torch.allclose(boxes.iou(a[:, None], b), ops.box_iou(a, b), atol=1e-5)
    assert torch.allclose(boxes.giou_loss(a, b), ops.generalized_box_iou_loss(a, b), atol=1e-5)


def test_a_crowd_region_is_neither_object_nor_background():
    batch = collate([example((1, THING), (IGNORED, CROWD)), example()], 2)
    guesses, _ = DenseProposer(16, 1, 2)([torch.zeros(2, 16, side, side) for side in (16, 8, 4)])
    _, quality, taught = assign(guesses, batch)
    assert torch.equal(~taught[0], ((guesses.centres > 60) & (guesses.centres < 120)).all(-1))
    assert quality[0].any()
    assert (guesses.centres[quality[0] > 0] < 30).all()
    assert taught[1].all()
    assert not quality[1].any()
    _, matched, taught = label(torch.tensor([[THING, CROWD, IN_CROWD, ELSEWHERE]] * 2).float(), batch)
    assert matched.tolist() == [[True, False, False, False], [False] * 4]
    assert taught.tolist() == [[True, False, False, True], [True] * 4]


def test_a_mask_target_is_what_lies_in_its_box():
    shown = example((0, [20, 30, 100, 90]), (IGNORED, THING))
    shown.things[0].bitmap[50:70, 20:60] = 0
    batch = collate([shown], 2)
    bitmap = torch.from_numpy(shown.things[0].bitmap / 255).float()[None, None]
    expected = ops.roi_align(bitmap, [batch.mask_boxes[0, :1]], 28, 1, 1, aligned=True)
    assert torch.allclose(batch.masks[0, 0], expected, atol=0.04)
    assert (batch.masks[0, 1] == -1).all()


def test_an_earlier_models_classes_are_inherited_by_name():
    earlier, model = build_model(spec(["a", "B", "c"]), False), build_model(spec(["new", "b"]), False)
    fresh = model.roi_heads.classes.weight[0].clone()
    inherit(model, ["new", "b"], earlier, ["a", "B", "c"])
    assert torch.equal(
        model.roi_heads.classes.weight, torch.stack([fresh, earlier.roi_heads.classes.weight[1]])
    )
    assert torch.equal(model.roi_heads.narrow.weight, earlier.roi_heads.narrow.weight)


def test_a_backbones_weights_can_be_a_file_and_must_fit(tmp_path):
    stored, file = timm.create_model("resnet10t").state_dict(), tmp_path / "mes poids.safetensors"
    save_file(stored, file)
    body = build_model(spec(backbone="resnet10t", weights=file), True).pretrained_part()
    assert torch.equal(body.state_dict()["layer3.0.conv1.weight"], stored["layer3.0.conv1.weight"])
    for backbone, weights in (
        ("convnext_atto", file),
        ("resnet14t", file),
        ("resnet10t", tmp_path / "absent"),
    ):
        with pytest.raises(UserError, match=weights.name):
            build_model(spec(backbone=backbone, weights=weights), True)


def test_the_paper_preset_is_the_papers_recipe():
    config = load_config("paper", {})
    rates = [
        config.learning_rate * rate_factor(config, step / config.steps)
        for step in (1000, 29999, 30000, 37000)
    ]
    assert rates == pytest.approx([0.003, 0.003, 0.0003, 0.00003])
    assert (config.steps, config.batch, config.validate_every) == (40_000, 4, 500)
    assert load_config("paper", {"minutes": 5}).steps is None


@pytest.fixture(scope="module")
def zoo_model():
    return build_model(spec(list("abcde"), **ZOO), False)


def test_the_zoo_model_ignores_crowds_too(zoo_model):
    [inputs] = zoo_model.collate([example((1, THING), (IGNORED, CROWD))])
    candidates, targets = Boxes(torch.tensor([THING, CROWD, IN_CROWD, ELSEWHERE])), [inputs["instances"]]
    with EventStorage():
        [labels], _ = zoo_model.proposal_generator.label_and_sample_anchors([candidates], targets)
        proposals = [Instances((128, 128), proposal_boxes=candidates)]
        [regions] = zoo_model.roi_heads.label_and_sample_proposals(proposals, targets)
    assert labels.tolist() == [1, -1, -1, 0]
    taught = zip(map(tuple, regions.proposal_boxes.tensor.tolist()), regions.gt_classes.tolist(), strict=True)
    assert dict(taught) == {tuple(THING): 1, tuple(ELSEWHERE): 5}


def test_the_paper_recipe_trains_from_a_zoo_file_of_other_classes(zoo_model, squares, train, tmp_path):
    # Untrained, the blocks would amplify one another without bound.
    stored = {
        key: value.numpy() * (0.1 if "norm.weight" in key else 1)
        for key, value in zoo_model.state_dict().items()
    }
    file = tmp_path / "model_final.pkl"
    file.write_bytes(pickle.dumps({"model": stored, "__author__": "a test"}))
    paper = load_config("paper", {"network": {**ZOO, "weights": file}}).model_dump()
    tiny = {**paper, "steps": 1, "batch": 2, "crop": 64, "picture_size": 64, "max_synthetic": 1}
    boxes_only = squares(tmp_path / "real", 1, with_masks=False)
    train(tmp_path / "run", [squares(tmp_path / "data", 2)], [boxes_only], boxes_only, **tiny)
    trained = runs.load(tmp_path / "run/model.pt")
    frozen, learning = "backbone.bottom_up.stem.conv1.weight", "roi_heads.box_head.fc2.weight"
    assert np.array_equal(trained[frozen], stored[frozen])
    assert 0 < np.abs(trained[learning].numpy() - stored[learning]).max() < 0.01
    del stored[learning]
    file.write_bytes(pickle.dumps({"model": stored, "__author__": "a test"}))
    with pytest.raises(UserError, match="another network's weights"):
        build_model(spec(**ZOO, weights=file), True)
