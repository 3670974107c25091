import numpy as np
import pytest

from assets.surfaces import INDOOR, OUTDOOR, SURFACES


def texture(name, seed):
    return SURFACES[name](np.random.default_rng(seed)).texture


def test_every_surface_belongs_somewhere():
    assert set(INDOOR) | set(OUTDOOR) == set(SURFACES)
    assert "grass" not in INDOOR
    assert "carpet" not in OUTDOOR


@pytest.mark.parametrize("name", SURFACES)
def test_a_seed_decides_the_texture(name):
    first = texture(name, 1)
    assert (first.shape, first.dtype) == ((512, 512, 3), np.uint8)
    assert np.array_equal(first, texture(name, 1))
    assert not np.array_equal(first, texture(name, 2))


@pytest.mark.parametrize("name", SURFACES)
@pytest.mark.parametrize("seed", range(3))
def test_the_seam_is_no_sharper_than_the_inside(name, seed):
    picture = texture(name, seed).astype(np.int16)
    for axis in (0, 1):
        seam, *inside = np.abs(picture - np.roll(picture, 1, axis)).mean(axis=(1 - axis, 2))
        assert seam <= 1.2 * max(inside) + 0.5
