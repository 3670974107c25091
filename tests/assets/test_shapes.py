import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

from assets import shapes
from assets.model import Material, Part

GREY = Material()
lengths = st.floats(0.01, 1)
quick = settings(derandomize=True, max_examples=25, deadline=None)


def volume(part: Part) -> float:
    mesh = trimesh.Trimesh(part.vertices, part.faces, process=False)
    assert mesh.is_watertight
    assert mesh.is_winding_consistent
    return float(mesh.volume)


def polygon_area(radius: float, sides: int) -> float:
    return sides / 2 * radius**2 * np.sin(2 * np.pi / sides)


@quick
@given(lengths, lengths, st.integers(3, 40))
def test_a_cylinder_is_a_prism(radius, height, sides):
    part = shapes.cylinder(radius, 0, height, GREY, sides)
    assert volume(part) == pytest.approx(polygon_area(radius, sides) * height)


@quick
@given(st.tuples(lengths, lengths, lengths), st.floats(0.001, 2))
def test_a_bevel_takes_volume_from_a_box_and_keeps_its_size(size, bevel):
    rounded = shapes.box(size, GREY, bevel)
    assert volume(shapes.box(size, GREY)) == pytest.approx(np.prod(size))
    assert 0.5 * np.prod(size) < volume(rounded) < np.prod(size)
    assert np.ptp(rounded.vertices, axis=0) == pytest.approx(size)


def test_round_solids_have_their_textbook_volumes():
    assert volume(shapes.ellipsoid((1, 2, 3), GREY, 64)) == pytest.approx(4 / 3 * np.pi * 6, rel=0.01)
    assert volume(shapes.torus(3, 1, GREY, 64)) == pytest.approx(6 * np.pi * polygon_area(1, 10), rel=0.01)


def test_a_tube_keeps_its_section_along_a_helix():
    angles = np.linspace(0, 4 * np.pi, 200)
    part = shapes.tube(np.column_stack([np.cos(angles), np.sin(angles), angles / 2]), 0.1, GREY, 12)
    assert volume(part) == pytest.approx(polygon_area(0.1, 12) * 4 * np.pi * np.hypot(1, 0.5), rel=0.01)


def test_repeat_multiplies_the_volume():
    row = shapes.repeat(shapes.box((1, 2, 3), GREY), [(0, 0, 0), (5, 0, 0), (9, 0, 0)])
    assert volume(row) == pytest.approx(18)
    assert row.vertices[:, 0].max() == pytest.approx(9.5)


def test_place_scales_then_turns_then_moves():
    point = Part(np.array([(1.0, 0, 0)]), np.empty((0, 3), np.int64))
    assert shapes.place(point, (0, 0, 5), (0, 0, np.pi / 2), (2, 1, 1)).vertices[0] == pytest.approx(
        (0, 2, 5)
    )


def test_a_corner_is_cut_toward_a_parabola():
    line = shapes.curve([(0, 0), (1, 1), (2, 0)], 6)
    assert line[[0, -1]].tolist() == [[0, 0], [2, 0]]
    assert line[:, 1].max() == pytest.approx(0.75, abs=0.01)


@pytest.mark.parametrize(
    "part",
    [
        shapes.box((1, 2, 3), GREY, 0.1),
        shapes.sleeve(1, 0, 2, GREY),
        shapes.lengthwise(shapes.sleeve(1, 0, 2, GREY)),
    ],
)
def test_print_is_not_mirrored(part):
    (u1, v1), (u2, v2) = (part.uv[:, 1:] - part.uv[:, :1]).transpose(1, 2, 0)
    assert (u1 * v2 - u2 * v1 > 0).all()
