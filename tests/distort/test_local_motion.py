"""Who moves, how far, with whom, and what hides a trail."""

import math

import cv2
import numpy as np
import pytest

from cluttergen.distortions import Context, DistortConfig, SceneObject, apply, degrade, replay
from distort import protocol
from distort.motion.classes import COCO_CLASSES, activity_of, classify
from distort.motion.movers import blur_length, orientation, person_speeds

BLANK = np.zeros((480, 640, 3), np.uint8)


def moving(objects, depths=(), seed=0, scene="unknown", **settings):
    """What the protocol's local motion does to each object, by index."""
    depth = np.full((480, 640), 50, np.float32)
    for thing, distance in zip(objects, depths or [5] * len(objects), strict=True):
        window, mask = thing.within(480, 640)
        depth[window][mask] = distance
    config = DistortConfig(clean_share=0, paper_ratios=False, ratios={"local_motion": 1}, **settings)
    [record] = protocol.choose(BLANK, Context(depth, objects, scene), config, np.random.default_rng(seed))
    return {entry["index"]: (entry["length"], entry["angle"]) for entry in record.get("objects", [])}


def slanted(name, angle):
    mask = cv2.ellipse(np.zeros((480, 640), np.uint8), (320, 240), (150, 30), -angle, 0, 360, 1, cv2.FILLED)
    return SceneObject(name, mask > 0)


def test_lengths(block):
    assert blur_length("vehicle", 80, 0.5) == pytest.approx(23.298, abs=1e-3)
    assert blur_length("airplane", 500, 0.25) == pytest.approx(27.5 * math.exp(-0.28125))
    car, classes = [block("car", 0, 0, 320, 100)], {"car": {"superclass": "vehicle", "speed": 80}}
    for severity, factor in [(None, 1), (1, 0.5), (2, 0.75), (4, 1.5), (5, 2)]:
        assert moving(car, classes=classes, severity=severity)[0] == pytest.approx(
            (23.298 * factor, 0), abs=2e-3
        )


def test_a_crop_moves_as_its_whole_picture_would(block):
    config = DistortConfig(only="local_motion", default_class={"speed": 80})
    context = Context(objects=[block("marker", 0, 0, 320, 100)], diagonal=800)
    _, [record] = degrade(BLANK[:240, :320], context, config)
    assert record["objects"][0]["length"] == pytest.approx(23.298, abs=1e-3)


def test_classes():
    config = DistortConfig(
        classes={"Fork-Lift": {"superclass": "vehicle", "speed": [5, 9]}, "cat": {"superclass": "still"}}
    )
    assert len(COCO_CLASSES) == 80
    assert classify("giraffe", config) == ("animal", (10, 60))
    assert classify("Sports_Ball", config)[0] == "carried"
    assert classify("fork lift", config) == ("vehicle", (5, 9))
    assert classify("cat", config)[0] == "still"
    assert classify("red", config) == ("free", (20, 60))


def test_speeds_span_the_class_range(block):
    per_speed = 0.33 * math.exp(-0.125)
    speeds = {
        round(moving([block("cow", 0, 0, 320, 99)], seed=seed)[0][0] / per_speed, 6) for seed in range(40)
    }
    assert speeds == {1, 2, 3, 4, 5, 6}


def test_the_last_trigger_sets_the_activity():
    assert activity_of(["skis", "horse", "person"]) == "riding"
    assert activity_of(["surfboard", "frisbee"]) == "sport"
    assert activity_of(["person"]) == "other"


@pytest.mark.parametrize(
    ("angle", "indoor", "sport", "expected"),
    [
        (60, True, False, (3, 6)),
        (60, False, False, (5, 20)),
        (120, False, False, (5, 20)),
        (45, False, False, (5, 9)),
        (90, False, False, (5, 9)),
        (60, True, True, (5, 9)),
        (0, False, True, (8, 25)),
        (195, False, True, (8, 21)),
        (60, False, True, (8, 21)),
    ],
)
def test_person_speeds(angle, indoor, sport, expected):
    assert person_speeds(angle, indoor, sport) == expected


@pytest.mark.parametrize("angle", [-70, -20, 0, 35, 80])
def test_orientation_is_counter_clockwise(angle):
    assert orientation(slanted("any", angle).mask.view(np.uint8)) == pytest.approx(angle, abs=1)


@pytest.mark.parametrize(
    ("name", "width", "height", "angle"),
    [
        ("car", 150, 100, 0),
        ("car", 149, 100, None),
        ("bicycle", 101, 100, 0),
        ("bicycle", 60, 100, None),
        ("dog", 4, 9, 90),
        ("airplane", 9, 4, 0),
        ("person", 30, 40, None),
        ("skis", 60, 5, 0),
        ("skis", 40, 5, None),
        ("chair", 200, 50, None),
        ("cup", 200, 50, None),
        ("red", 9, 3, 0),
    ],
)
def test_what_moves(block, name, width, height, angle):
    assert moving([block(name, 10, 10, width, height)]).get(0, (0, None))[1] == angle


@pytest.mark.parametrize(("lean", "lowest", "highest"), [(50, -15, 15), (-50, 165, 195), (5, 80, 100)])
def test_people_move_across_their_axis(lean, lowest, highest):
    assert all(lowest <= moving([slanted("person", lean)], seed=seed)[0][1] <= highest for seed in range(8))


def test_motion_passes_down_a_chain(block):
    objects = [
        block("backpack", 110, 100, 50, 70),
        block("person", 100, 80, 70, 150),
        block("bicycle", 60, 130, 170, 110),
    ]
    found = moving(objects)
    assert found[0] == found[1] == found[2]
    assert found[2][1] == 0


@pytest.mark.parametrize(
    ("child", "parent", "depths", "linked"),
    [
        (("cup", 100, 100, 20, 20), ("person", 100, 100, 80, 200), (5, 5.3), True),
        (("cup", 100, 100, 20, 20), ("person", 100, 100, 80, 200), (5, 6), False),
        (("frisbee", 100, 100, 60, 60), ("dog", 100, 100, 120, 80), (5, 9), True),
        (("person", 120, 100, 40, 60), ("bus", 100, 100, 300, 150), (5, 5.3), True),
        (("person", 120, 100, 40, 60), ("bus", 100, 100, 300, 150), (4, 5.3), False),
        (("person", 120, 100, 40, 60), ("airplane", 100, 100, 300, 150), (5, 5), False),
        (("person", 100, 100, 60, 150), ("skateboard", 100, 240, 70, 20), (5, 5.9), True),
        (("person", 100, 100, 60, 150), ("skateboard", 100, 240, 70, 20), (5, 7), False),
        (("person", 100, 100, 60, 150), ("skis", 90, 245, 100, 10), (5, 9), True),
        (("person", 100, 100, 60, 150), ("skis", 400, 245, 100, 10), (5, 5), False),
        (("person", 100, 100, 60, 150), ("surfboard", 90, 245, 150, 20), (5, 5), True),
        (("person", 100, 100, 60, 150), ("surfboard", 90, 245, 150, 20), (5, 9), False),
        (("person", 100, 100, 60, 150), ("horse", 50, 170, 200, 130), (5, 9), True),
    ],
)
def test_links(block, child, parent, depths, linked):
    found = moving([block(*parent), block(*child)], depths[::-1])
    assert (found.get(1) == found[0]) == linked


def test_a_passenger_of_a_parked_car_keeps_still(block):
    assert moving([block("car", 100, 100, 120, 120), block("person", 110, 110, 50, 60)]) == {}


def test_the_best_overlap_wins(block):
    horses = [block("horse", 50, 120, 200, 130), block("horse", 120, 170, 150, 100)]
    found = moving([*horses, block("person", 100, 100, 60, 150)])
    assert found[2] == found[0] != found[1]


def test_a_still_scene_falls_back_to_a_long_global_blur(scene, block):
    image, context = scene
    still = Context(
        context.depth, [block("chair", 5, 5, 50, 20), block("dog", 5, 50, 90, 20, crowd=True)], diagonal=800
    )
    _, [record] = degrade(
        image, still, DistortConfig(clean_share=0, ratios={"local_motion": 1e9}, severity=5), 0
    )
    assert (record["name"], record["length"], record["because"]) == ("motion_blur", 40, "nothing moves")
    assert [entry["index"] for entry in apply(image, "local_motion", still)[1][0]["objects"]] == [0]


def changed(image, context, angle, trail=True):
    record = {"name": "local_motion", "objects": [{"index": 0, "length": 20, "angle": angle, "trail": trail}]}
    return (replay(image, [record], context) != image).any(2)


@pytest.mark.parametrize(("angle", "right", "down"), [(0, 10, 0), (45, 7, -7), (180, -10, 0)])
def test_the_trail_lies_along_the_motion(texture, block, angle, right, down):
    context, expected = Context(objects=[block("red", 30, 30, 40, 20)]), np.zeros((80, 100), bool)
    expected[30:50, 30:70] = True
    assert np.array_equal(changed(texture(80, 100), context, angle, trail=False), expected)
    expected |= np.roll(expected, (down, right), (0, 1))
    assert np.array_equal(changed(texture(80, 100), context, angle), expected)


def test_only_large_objects_leave_trails(block):
    context = Context(objects=[block("a", 0, 0, 72, 54), block("b", 0, 99, 73, 54)])
    assert [entry["trail"] for entry in apply(BLANK, "local_motion", context)[1][0]["objects"]] == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("distance", "labelled", "hidden"), [(1, False, True), (1.99, True, True), (3, True, False)]
)
def test_nearer_things_hide_a_trail(texture, block, distance, labelled, hidden):
    depth = np.full((80, 100), 9, np.float32)
    depth[30:50, 30:70], depth[:, 73:77] = 2, distance
    objects = [block("red", 30, 30, 40, 20)] + [block("post", 73, 0, 4, 80)] * labelled
    found = changed(texture(80, 100), Context(depth, objects), 0)
    assert found[30:50, 70:73].all()
    assert found[30:50, 73:77].any() != hidden


def test_no_trail_in_the_gap_of_a_split_mask(texture):
    mask = np.zeros((80, 100), bool)
    mask[30:50, 20:40] = mask[30:50, 46:70] = True
    found = changed(texture(80, 100), Context(objects=[SceneObject("red", mask)]), 0)
    assert not found[:, 40:46].any()
    assert found[30:50, 70:80].all()
