import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assets.textures.lettering import BOLD, write
from assets.textures.noise import clouds
from assets.textures.palette import BLACK, WHITE, legible_on, plain, ramp, shade


def written(text, slant=0.0):
    picture = plain((0, 0, 0), 200, 100)
    write(picture, (0.25, 0.2, 0.75, 0.8), text, (1, 1, 1), BOLD, slant)
    return picture[..., 0] > 127


def test_a_ramp_runs_through_its_colours():
    picture = ramp([[-1, 0.2, 1, 2]], [(0, 0, 1), (1, 0, 0)])
    assert picture.tolist() == [[[0, 0, 255], [51, 0, 204], [255, 0, 0], [255, 0, 0]]]


def test_shading_saturates():
    assert shade(plain((0.8, 0.4, 0), 2, 1), [[0.5, 2]]).tolist() == [[[102, 51, 0], [255, 204, 0]]]


def test_ink_contrasts_with_its_ground():
    assert legible_on((1, 1, 0)) == BLACK
    assert legible_on((0, 0, 1)) == WHITE


def test_text_fills_its_area_and_no_more():
    rows, columns = np.nonzero(written("HE\nEH"))
    assert (columns.min(), rows.min(), columns.max(), rows.max()) == pytest.approx((50, 20, 149, 79), abs=1)


def test_text_is_upright_and_slants_forward():
    letter = written("L")
    assert letter[25, 55] and letter[75, 145] and not letter[25, 145]
    stem = written("I", 0.3)
    assert np.flatnonzero(stem[25]).mean() > np.flatnonzero(stem[75]).mean() + 20


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.integers(0, 2**32))
def test_clouds_are_smooth_even_across_the_seam(seed):
    field = clouds(np.random.default_rng(seed), 128, 8)
    assert 0.6 < field.std() < 1.2
    for axis in (0, 1):
        steps = np.abs(field - np.roll(field, 1, axis)).mean(axis=1 - axis)
        assert steps.max() < 0.3
