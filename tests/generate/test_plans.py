"""Planning, which needs no Blender."""

from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from assets.distractors import LOOKALIKES
from assets.shape import measure_shape
from assets.sources import Marker
from blender_gen.catalogue import build_catalogue
from blender_gen.config import load_config
from blender_gen.labels.silhouette import silhouette
from blender_gen.plan import Camera
from blender_gen.planning.draws import evenly
from blender_gen.planning.planner import Planner
from cocoset.errors import UserError

ORANGE = (1.0, 0.5, 0.0)


@cache
def source_shape(source):
    mesh = trimesh.util.concatenate(
        [trimesh.Trimesh(p.vertices, p.faces, process=False) for p in source.build()]
    )
    return measure_shape(np.array(mesh.vertices), np.array(mesh.faces), 1, "z", np.array([ORANGE]), ())


def planner(preset, **overrides):
    config = load_config(preset, overrides)
    return Planner(config, build_catalogue(config), lambda asset: source_shape(asset.source))


def world_hull(thing):
    return (source_shape(thing.asset.source).hull * thing.scale) @ thing.pose[:3, :3].T + thing.pose[:3, 3]


def test_expo_has_the_papers_counts_and_balanced_classes():
    plans = list(map(planner("expo").plan, range(200)))
    targets = Counter(thing.target for plan in plans for thing in plan.objects)
    assert targets.pop(None) / 200 == pytest.approx(80, abs=8)
    assert targets.total() / 200 == pytest.approx(13, abs=1)
    assert max(targets.values()) < 1.05 * min(targets.values())
    things = [thing for plan in plans for thing in plan.objects]
    assert not any(thing.look.hue_turn for thing in things if thing.target is not None)
    distractors = [thing for thing in things if thing.target is None]
    assert np.mean([thing.asset.source.family in LOOKALIKES for thing in distractors]) > 0.1
    assert {thing.look.paint for thing in distractors if thing.asset.repaint == "main"} == {ORANGE}
    assert {plan.scene for plan in plans} == {"indoor", "outdoor"}
    assert len({plan.lighting.hdri for plan in plans}) == 8


@pytest.mark.parametrize("preset", ["expo", "tabletop", "bin"])
def test_no_two_hulls_intersect(preset):
    hulls = [world_hull(thing) for thing in planner(preset, **{"distractors.count": 20}).plan(3).objects]
    for one, other in combinations(hulls, 2):
        if (one.min(axis=0) < other.max(axis=0)).all() and (other.min(axis=0) < one.max(axis=0)).all():
            # Is there a plane with one on each side?
            rows = np.vstack(
                [np.column_stack([one, np.ones(len(one))]), -np.column_stack([other, np.ones(len(other))])]
            )
            assert linprog(np.zeros(4), rows, -np.ones(len(rows)), bounds=(None, None)).success


def test_tabletop_objects_touch_the_table():
    for plan in map(planner("tabletop").plan, range(5)):
        table = plan.slabs[0]
        for hull in map(world_hull, plan.objects):
            assert hull[:, 2].min() == pytest.approx(table.high[2], abs=1e-9)
            assert (table.low[:2] < hull[:, :2]).all()
            assert (hull[:, :2] < table.high[:2]).all()


def test_a_plan_depends_only_on_seed_and_index():
    def poses(plan):
        return np.array([thing.pose for thing in plan.objects[:4]])

    first, other = planner("tabletop"), planner("tabletop", images=7, **{"lighting.exposure": 3})
    other.plan(2)
    assert (poses(first.plan(5)) == poses(other.plan(5))).all()
    assert (poses(first.plan(5)) != poses(planner("tabletop", seed=1).plan(5))).any()


def test_per_target_options():
    models = [
        {"marker": "red", "name": "pen", "frequency": 3, "size": [0.2, 0.25], "max_tilt": 20},
        {"marker": "blue", "name": "Pen", "frequency": 3, "material": {"finish": "steel", "roughness": 0.3}},
        {"marker": "green", "optional_parts": {"cap": 0.5}},
    ]
    plans = planner("expo", models=models, **{"distractors.count": 0})
    assert plans.catalogue.class_ids == {"pen": 1, "green": 2}
    things = [thing for index in range(60) for thing in plans.plan(index).objects]
    red, blue, green = ([thing for thing in things if thing.target == number] for number in range(3))
    assert (len(red) + len(blue)) / len(green) == pytest.approx(3, rel=0.1)
    assert all(0.2 <= thing.scale * source_shape(Marker("red")).longest <= 0.25 for thing in red)
    assert min(thing.pose[2, 2] for thing in red) >= np.cos(np.radians(20))
    assert {thing.look.finish for thing in blue} == {(0.3, 1, 0)}
    assert np.mean([thing.asset.absent_parts == ("cap",) for thing in green]) == pytest.approx(0.5, abs=0.12)


def test_upright_targets_stand_and_the_others_lie():
    for upright, check in ((1, np.min), (0, np.median)):
        plans = planner("tabletop", **{"targets.upright": upright, "distractors.count": 0})
        heights = [abs(thing.pose[2, 2]) for index in range(5) for thing in plans.plan(index).objects]
        assert check(heights) == pytest.approx(upright, abs=0.05)


def test_too_many_large_objects_get_a_message():
    crowded = planner("tabletop", **{"targets.count": 80, "distractors.count": 0, "camera.apparent_size": 1})
    with pytest.raises(UserError, match=r"targets.count = \[80, 80\]"):
        crowded.plan(0)


def test_a_brick_rests_on_its_faces_by_the_angle_that_each_subtends():
    brick = trimesh.creation.box((1, 2, 4)).apply_translation((5, 0, 0))
    downs, chances = measure_shape(brick.vertices, brick.faces, 1, "z", np.zeros((0, 3)), ()).rests
    assert np.abs(downs).max(axis=1) == pytest.approx(1, abs=1e-6)
    for axis, (near, a, b) in enumerate([(1, 2, 4), (2, 1, 4), (4, 1, 2)]):
        solid_angle = 4 * np.arcsin(a * b / np.sqrt((a**2 + near**2) * (b**2 + near**2)))
        assert chances[np.abs(downs[:, axis]) > 0.9].sum() == pytest.approx(
            solid_angle / (2 * np.pi), abs=1e-3
        )


@given(st.lists(st.floats(0.01, 10), min_size=1, max_size=8), st.integers(0, 50), st.integers(0, 99))
def test_even_draws_stay_within_one_of_each_share(weights, count, seed):
    drawn = np.bincount(evenly(np.random.default_rng(seed), np.array(weights), count), minlength=len(weights))
    assert drawn.sum() == count
    assert np.abs(drawn - count * np.array(weights) / sum(weights)).max() <= 1


@given(st.integers(0, 10_000), st.integers(1, 6))
def test_silhouette_is_the_pixel_centres_inside_any_triangle(seed, count):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(-12, 36, (count, 3, 2))
    depths = rng.uniform(1, 3, (count, 3, 1))
    vertices = np.concatenate([corners * depths, depths], axis=2).reshape(-1, 3)
    found = silhouette(vertices, np.arange(3 * count).reshape(-1, 3), Camera(np.eye(3), (24, 20)))
    y, x = np.mgrid[-20:40, -24:48]
    expected = np.zeros(x.shape, bool)
    for triangle in corners:
        weights = np.linalg.solve(
            np.vstack([triangle.T, np.ones(3)]), np.stack([x.ravel(), y.ravel(), np.ones(x.size)])
        )
        expected |= (weights > 0).all(axis=0).reshape(x.shape)
    assert found.area == expected.sum()
    assert (found.mask == expected[20:40, 24:48]).all()


def test_moving_objects_on_a_table_stay_on_it():
    plans = planner("tabletop")
    moving = [thing for thing in plans.set_moving(0, plans.plan(0)).objects if thing.next_pose is not None]
    assert moving
    for thing in moving:
        assert world_hull(replace(thing, pose=thing.next_pose))[:, 2].min() == pytest.approx(0, abs=1e-9)
        assert not np.allclose(thing.pose, thing.next_pose)
