"""Assignment, replay, and what holds for every distortion."""

import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cluttergen.distortions import (
    NAMES,
    Context,
    DistortConfig,
    SceneObject,
    UserError,
    apply,
    degrade,
    replay,
)
from distort import protocol

TABLE_I = {"compression": 15.3, "contrast": 15.4, "noise": 15.4, "motion_blur": 15.3, "defocus": 15.1}
GLOBAL = set(TABLE_I)
TABLE_I |= {"fog": 0.7, "rain": 0.7, "backlight": 0.3, "local_defocus": 6.0, "local_motion": 15.9}


def assigned(image, context, count, **options):
    config, rng = DistortConfig(**options), np.random.default_rng(0)
    return [protocol.choose(image, context, config, rng) for _ in range(count)]


def test_the_papers_ratios_share_out_what_is_not_clean(scene):
    images = assigned(*scene, 8000, clean_share=0.25)
    distorted = [records for records in images if records]
    assert len(distorted) / 8000 == pytest.approx(0.75, abs=0.015)
    counts = Counter(record["name"] for records in distorted for record in records)
    assert counts.keys() == TABLE_I.keys()
    for name, percent in TABLE_I.items():
        expected = len(distorted) * percent / 100.1
        assert abs(counts[name] - expected) < 3.5 * expected**0.5
    assert sum(len(records) == 2 for records in distorted) / len(distorted) == pytest.approx(
        0.004, abs=0.0025
    )


def test_stacks_run_in_the_papers_order(scene):
    order = ["backlight", "local_motion", "local_defocus", "fog"]
    options = {"paper_ratios": False, "ratios": dict.fromkeys(order, 1), "stacked_share": 1, "clean_share": 0}
    for first, second in assigned(*scene, 40, **options):
        assert order.index(first["name"]) < order.index(second["name"])


@pytest.mark.parametrize("weather", ["fog", "rain", "scattering_fog", "smog", "heat_shimmer"])
def test_only_indoor_rules_out_weather(scene, weather):
    image, context = scene
    for kind, expected in [("indoor", GLOBAL), ("outdoor", {weather}), ("unknown", {weather})]:
        images = assigned(
            image, replace(context, scene=kind), 40, clean_share=0, stacked_share=0, ratios={weather: 1e9}
        )
        assert {records[0]["name"] for records in images} == expected
    assert apply(image, weather, replace(context, scene="indoor"))[1][0]["name"] == weather


@pytest.mark.parametrize(
    ("name", "expected"),
    [("local_motion", {"motion_blur"}), ("local_defocus", {"defocus"}), ("fog", GLOBAL), ("rain", GLOBAL)],
)
def test_without_depth_the_protocol_falls_back_and_says_so(scene, name, expected):
    image, context = scene
    images = assigned(image, replace(context, depth=None), 40, clean_share=0, ratios={name: 1e9})
    assert {records[0]["name"] for records in images} == expected
    assert {(records[0]["instead_of"], records[0]["because"]) for records in images} == {(name, "no depth")}


def test_without_objects_local_defocus_becomes_a_wider_global_one(scene):
    image, context = scene
    [[record]] = assigned(
        image, replace(context, objects=()), 1, clean_share=0, ratios={"local_defocus": 1e9}, severity=5
    )
    assert (record["name"], record["sigma"], record["radius"]) == ("defocus", 4, 5)


def test_a_distortion_that_is_turned_off_is_no_substitute(scene):
    images = assigned(scene[0], Context(), 300, clean_share=0, ratios={"motion_blur": 0, "noise": 0})
    assert {records[0]["name"] for records in images} == {"compression", "contrast", "defocus"}


def test_severity_may_be_a_range(scene):
    assert {records[0]["severity"] for records in assigned(*scene, 40, only="noise", severity=[2, 4])} == {
        2,
        3,
        4,
    }


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("kind", ["ordinary", "constant", "sky"])
@settings(max_examples=3, derandomize=True, deadline=None, database=None)
@given(seed=st.integers(0, 2**32))
def test_strength_rises_with_severity(scene, name, kind, seed):
    image, context = scene
    if kind != "ordinary":
        context = replace(context, depth=np.full((120, 160), 3.0 if kind == "constant" else np.inf))
    changes = [
        np.abs(apply(image, name, context, level, seed)[0] - image / 1).mean() for level in range(1, 6)
    ]
    # A flat scene is all in focus, and no ray gets through endless fog at any severity.
    if (kind, name) in [
        ("constant", "local_defocus"),
        ("constant", "lens_defocus"),
        ("sky", "scattering_fog"),
        ("sky", "smog"),
    ]:
        assert len(set(changes)) == 1
    else:
        assert changes == sorted(changes)
        assert changes[-1] > changes[0]


@st.composite
def odd_scenes(draw):
    size = draw(st.tuples(st.integers(1, 40), st.integers(1, 40)))
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    depths = [np.full(size, 2.0), np.full(size, np.inf), 10 ** rng.uniform(-3, 4, size)]
    depths.append(np.where(np.eye(*size), 1, rng.choice([0, np.nan, np.inf, 3], size)))
    masks = [np.zeros(size, bool), np.eye(*size, dtype=bool), np.ones(size, bool), rng.random(size) < 0.3]
    names = st.sampled_from(["person", "cup", "car", "skis", "red"])
    objects = [SceneObject(draw(names), mask) for mask in masks[: draw(st.integers(2, 4))]]
    objects.append(SceneObject.from_box("dog", draw(st.tuples(*[st.integers(-20, 50)] * 4))))
    context = Context(
        draw(st.sampled_from(depths)), objects, diagonal=draw(st.sampled_from([None, 800, 2500]))
    )
    # Reversed channels, as users get from OpenCV, are not contiguous.
    return rng.integers(0, 256, (*size, 3), np.uint8)[..., ::-1], context


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [*NAMES, None])
@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(scene=odd_scenes(), severity=st.sampled_from([None, 1, 5]), seed=st.integers(0, 2**32))
def test_odd_scenes_keep_shape_and_type_and_replay_exactly(name, scene, severity, seed):
    image, context = scene
    inputs = [image, context.depth, *(thing.mask for thing in context.objects)]
    before = [array.copy() for array in inputs]
    config = DistortConfig(only=name, severity=severity)
    result, records = degrade(image, context, config, seed)
    assert (result.shape, result.dtype, result.flags.c_contiguous) == (image.shape, np.uint8, True)
    assert result.flags.writeable
    assert not np.shares_memory(result, image)
    assert degrade(image, context, config, seed)[1] == records
    assert np.array_equal(replay(image, json.loads(json.dumps(records, allow_nan=False)), context), result)
    assert all(map(np.array_equal, inputs, before))


@pytest.mark.parametrize(
    ("name", "context", "lack"),
    [
        ("fog", Context(), "depth"),
        ("fog", Context(np.zeros((4, 4))), "depth"),
        ("smog", Context(np.ones((4, 4)), metric=False), "metric depth"),
        ("backlight", Context(objects=[SceneObject("cup", np.zeros((4, 4), bool))]), "objects"),
        ("local_motion", Context(np.ones((4, 4))), "objects"),
    ],
)
def test_a_named_distortion_says_what_it_lacks(name, context, lack):
    with pytest.raises(UserError, match=f"{name} needs {lack}"):
        apply(np.zeros((4, 4, 3), np.uint8), name, context)


def test_holes_take_the_nearest_measurement():
    depth = Context(np.float32([[1, 0, np.nan, -1, 0, 5, np.inf]])).depth
    assert depth.tolist() == [[1, 1, 1, 5, 5, 5, np.inf]]
