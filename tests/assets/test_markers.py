import numpy as np
import pytest
import trimesh

from assets.markers import INKS, draw_label, marker


def vertices(model, *names):
    return np.concatenate([part.vertices for part in model if part.name in names])


def test_proportions():
    model = marker("red")
    outside = vertices(model, "cap", "barrel", "label")
    assert outside.max(axis=0) == pytest.approx((0.009, 0.009, 0.0625))
    assert outside.min(axis=0) == pytest.approx((-0.009, -0.009, -0.0625))
    cap, label = (0.5 - vertices(model, name)[:, 2] / 0.125 for name in ("cap", "label"))
    assert (cap.min(), cap.max()) == pytest.approx((0, 0.21))
    assert (label.min(), label.max()) == pytest.approx((0.30, 0.85))


def test_the_cap_has_a_nub_and_narrows_toward_the_barrel():
    x, y, z = vertices(marker("red"), "cap").T
    nub, top, mouth = (np.hypot(x, y)[zone].max() for zone in (z > 0.06, z > 0.05, z < 0.04))
    assert nub < 0.65 * top
    assert nub < mouth < 0.9 * top


def test_the_tip_is_hidden_in_the_cap():
    model = marker("blue")
    tip, cap = vertices(model, "tip"), vertices(model, "cap")
    assert cap[:, 2].min() < tip[:, 2].min() < tip[:, 2].max() < 0.47 * 0.125
    assert tip[:, 2].max() > vertices(model, "barrel")[:, 2].max() + 0.008
    assert np.hypot(tip[:, 0], tip[:, 1]).max() < 0.006


@pytest.mark.parametrize("ink", INKS)
def test_parts_are_solid_and_keep_their_colour(ink):
    model = marker(ink)
    assert {part.name for part in model} == {"cap", "barrel", "label", "tip"}
    for part in model:
        assert not part.material.recolour
        assert part.name != "cap" or part.material.colour == INKS[ink]
        assert part.name == "label" or trimesh.Trimesh(part.vertices, part.faces, process=False).is_volume


@pytest.mark.parametrize("ink", INKS)
def test_the_label_is_ink_with_white_print_and_a_white_strip(ink):
    label = draw_label(ink) / 255
    assert np.median(label, axis=(0, 1)) == pytest.approx(INKS[ink], abs=0.01)
    assert label[[0, -1]].min() > 0.85
    assert 0.3 < (label[345:495, 55:650].min(axis=2) > 0.85).mean() < 0.7


def test_a_users_label_runs_lengthwise():
    picture = np.zeros((4, 8, 3), np.uint8)
    (label,) = (part for part in marker("green", picture) if part.name == "label")
    assert label.material.texture is picture
    heights = label.vertices[label.faces][..., 2]
    assert label.uv[..., 0] == pytest.approx((heights.max() - heights) / np.ptp(heights))
