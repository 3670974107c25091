"""Labels stay on their objects through every augmentation, and datasets mix as they are told."""

import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from train.classes import open_labelled
from train.config import load_config
from train.examples.camera import vary_camera
from train.examples.crops import Crops
from train.examples.example import IGNORED
from train.examples.objects import vary_object
from train.examples.pool import Pool
from train.models.base import ModelSpec

CLASSES = ["Rouge vif", "blue"]
PLAIN = {"photometric": 0, "per_target": 0, "surroundings": 0, "layering": 0, "rotation": 0, "scale": 1}


def crops(synthetic, real=(), working_side=111, augment=None, **settings):
    plain = {"crop": 96, "coarse_share": 0, "augment": PLAIN | (augment or {}), "distort": False}
    config = load_config(None, plain | settings)
    spec = ModelSpec(network=config.network, classes=CLASSES, working_side=working_side, softening=0)
    return Crops(
        config,
        spec,
        *(Pool([open_labelled(each, {}) for each in some], CLASSES) for some in (synthetic, real)),
    )


def overlaps(examples):
    """The IoU of each class's masks with the pixels of its colour."""
    found = []
    for example in examples:
        red, _, blue = example.picture.astype(int).transpose(2, 0, 1)
        for number, painted in enumerate([red - blue > 95, blue - red > 95]):
            bitmaps = [each.bitmap for each in example.things if each.class_number == number]
            for each in example.things:
                if each.class_number == IGNORED:
                    painted &= each.bitmap == 0
            if bitmaps:
                labelled = np.any(bitmaps, axis=0)
                found.append((painted & labelled).sum() / (painted | labelled).sum())
    return found


def test_the_coarse_phase_shows_the_same_views_smaller(squares, tmp_path):
    examples = crops([squares(tmp_path, 3)], [], 400, crop=320, coarse_share=0.5)
    for number in range(8):
        coarse, full = examples[number, 0.49], examples[number, 0.5]
        assert (coarse.picture.shape, full.picture.shape) == ((224, 224, 3), (320, 320, 3))
        for small, large in zip(coarse.things, full.things, strict=True):
            assert small.box == pytest.approx(np.multiply(large.box, 0.7), abs=1.2)


@pytest.mark.parametrize("working_side", [45, 110, 200])
def test_masks_stay_on_their_objects_in_turned_scaled_mirrored_and_layered_crops(
    squares, tmp_path, working_side
):
    augment = {"rotation": 180, "mirror": True, "layering": 0.7, "scale": [0.8, 1.3]}
    examples = [crops([squares(tmp_path, 3)], [], working_side, augment)[number, 0] for number in range(20)]
    assert len(overlaps(examples)) > 20
    assert np.mean(overlaps(examples)) > 0.9
    assert max(len(each.things) for each in examples) > 2


def test_an_example_depends_on_its_number_alone_and_each_visit_differs(squares, tmp_path):
    everything = dict.fromkeys(("photometric", "per_target", "surroundings", "layering"), 1)
    first, second = (
        crops([squares(tmp_path, 1)], augment=everything, distort={"clean_share": 0}) for _ in "12"
    )
    pictures = [first[number, 0].picture for number in range(8)]
    assert np.array_equal(second[7, 0.5].picture, pictures[7])
    assert len({each.tobytes() for each in pictures}) == 8


def test_new_surroundings_leave_the_targets_alone(squares, tmp_path):
    plain, busy = (crops([squares(tmp_path, 2)], augment={"surroundings": share}) for share in (0, 1))
    for number in range(10):
        before, after = plain[number, 0], busy[number, 0]
        targets = cv2.erode(np.max([each.bitmap for each in before.things], axis=0), np.ones((7, 7))) > 0
        changes = cv2.absdiff(before.picture, after.picture)
        assert changes[targets].max() <= 1 < changes[~targets].mean()


def test_online_fog_starts_from_the_render_and_follows_its_depth(squares, tmp_path):
    document = json.loads((squares(tmp_path, 1) / "labels.json").read_text())
    cv2.imwrite(str(tmp_path / "render.png"), np.zeros((96, 128, 3), np.uint8))
    cv2.imwrite(str(tmp_path / "depth.tiff"), np.repeat(np.float32([1, 30]), 48)[:, None].repeat(128, 1))
    document["images"][0] |= {"render_file": "render.png", "depth_file": "depth.tiff"}
    (tmp_path / "labels.json").write_text(json.dumps(document))
    fog = {"only": "scattering_fog", "clean_share": 0, "visibility_m": 30}
    picture = crops([tmp_path], distort=fog)[0, 0].picture
    assert picture[5:40].mean() < 0.5 * picture[55:90].mean()
    assert picture[5:40].std(axis=(0, 1)).max() < 12


@pytest.mark.parametrize(
    ("settings", "progress", "share"),
    [
        ({"real_share": 0.6}, 0.9, 0.6),
        ({"real_share": "pooled"}, 0, 0.2),
        ({"real_share": 0, "fine_tune_share": 0.3}, 0.69, 0),
        ({"real_share": 0, "fine_tune_share": 0.3}, 0.71, 1),
    ],
)
def test_real_photos_come_at_the_stated_share(squares, tmp_path, settings, progress, share):
    synthetic = [squares(tmp_path / "a", 1), squares(tmp_path / "b", 3)]
    mixed = crops(synthetic, [squares(tmp_path / "real", 1, with_masks=False)], **settings)
    real = [not mixed[number, progress].things[0].has_mask for number in range(300)]
    assert np.mean(real) == pytest.approx(share, abs=0.07 * (0 < share < 1))


def test_a_smaller_limit_takes_a_subset_across_datasets(squares, tmp_path):
    sets = [open_labelled(squares(tmp_path / name, 10), {}) for name in "ab"]
    few, more, everything = (
        {each.sample.file() for each in Pool(sets, CLASSES, limit)} for limit in (4, 15, 99)
    )
    assert few < more < everything == set(tmp_path.glob("*/*.png"))
    assert (len(few), len(more)) == (4, 15)


@given(st.integers(0, 999), st.integers(0, 2))
def test_augmentation_keeps_a_targets_hue(seed, channel):
    rng, picture = np.random.default_rng(seed), np.full((24, 24, 3), 40, np.uint8)
    picture[..., channel] = 170
    vary_object(rng, picture, np.full((24, 24), 255, np.uint8), 1)
    varied = vary_camera(rng, picture, 1).mean(axis=(0, 1))
    weak, middle, strong = np.sort(varied)
    assert varied.argmax() == channel
    assert (middle - weak) / (strong - weak) < 0.3
