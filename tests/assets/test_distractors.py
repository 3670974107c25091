import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

from assets.distractors import FAMILIES, LOOKALIKES

every_family = pytest.mark.parametrize("family", FAMILIES)


def draw(family, seed):
    return FAMILIES[family](np.random.default_rng(seed))


def vertices(model):
    return np.concatenate([part.vertices for part in model])


def looks(model):
    materials = [part.material for part in model]
    return [(m.colour, m.roughness, None if m.texture is None else m.texture.tobytes()) for m in materials]


def test_there_are_enough_families():
    assert len(FAMILIES) >= 32
    assert set(LOOKALIKES) == {"pen", "pencil", "other_marker"} <= set(FAMILIES)


@every_family
def test_a_seed_decides_the_model(family):
    first, again, other = (draw(family, seed) for seed in (1, 1, 2))
    assert np.array_equal(vertices(first), vertices(again))
    assert looks(first) == looks(again)
    assert not np.array_equal(vertices(first), vertices(other))
    assert looks(first) != looks(other)


@every_family
@settings(derandomize=True, max_examples=6, deadline=None)
@given(st.integers(0, 2**32))
def test_models_are_sound_life_size_and_cheap_to_render(family, seed):
    model = draw(family, seed)
    points = vertices(model)
    assert 0.015 < np.ptp(points, axis=0).max() < 0.6
    assert points[:, 2].min() == pytest.approx(0, abs=0.001)
    assert sum(len(part.faces) for part in model) < 4000
    assert len({part.material for part in model}) <= 4
    assert sum(len(part.faces) for part in model if part.material.emission) < 100
    for part in model:
        material, mesh = part.material, trimesh.Trimesh(part.vertices, part.faces, process=False)
        assert mesh.is_winding_consistent
        assert mesh.volume > 0 if mesh.is_watertight else not material.glass
        assert not (material.recolour and (material.metallic or material.glass))
        assert part.uv.shape == (len(part.faces), 3, 2)
        assert np.isfinite(part.uv).all()
        assert material.texture is None or material.texture.size <= 256 * 256 * 3


@pytest.mark.parametrize("family", LOOKALIKES)
def test_lookalikes_are_long_and_thin(family):
    for seed in range(10):
        length, *others = np.ptp(vertices(draw(family, seed)), axis=0)
        assert length > 3 * max(others)
