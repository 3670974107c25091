"""Masks, depth and the optional labels from the real Cycles, against values worked out by hand."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scenery import RIGHT_ANGLE_K, SIDE, at, decoded, open_set, rectangles_obj, write_png
from scipy.spatial.transform import Rotation

from blender_gen.plan import Camera
from distort.config import DistortConfig
from distort.context import Context
from distort.protocol import degrade

UNIT = (-0.5, -0.5, 0.5, 0.5)


def pixels(left, top, right, bottom):
    mask = np.zeros((SIDE, SIDE), bool)
    mask[top:bottom, left:right] = True
    return mask


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labels")
    (folder / "plate.obj").write_text(rectangles_obj(UNIT))
    (folder / "pair.obj").write_text(rectangles_obj((-0.5, -0.5, -0.25, 0.5), (0.25, -0.5, 0.5, 0.5)))
    sides = [
        (-0.5, -0.5, 0.5, -0.25),
        (-0.5, 0.25, 0.5, 0.5),
        (-0.5, -0.25, -0.25, 0.25),
        (0.25, -0.25, 0.5, 0.25),
    ]
    (folder / "ring.obj").write_text(rectangles_obj(*sides))
    write_png(folder / "half.png", [[(255, 0, 0, 255)] * 128 + [(255, 0, 0, 0)] * 128])
    write_png(folder / "grey.png", [[(255, 255, 255)] * 128 + [(0, 0, 0)] * 128])
    materials = {"cutout": "map_Kd half.png\nmap_d half.png", "stencil": "map_d grey.png", "misty": "d 0.3"}
    for name, statements in materials.items():
        (folder / f"{name}.mtl").write_text(f"newmtl m\n{statements}\n")
        (folder / f"{name}.obj").write_text(rectangles_obj(UNIT, header=f"mtllib {name}.mtl\nusemtl m"))
    trimesh.creation.icosphere(5, 0.5).export(folder / "ball.ply")
    family = trimesh.Scene()
    family.add_geometry(trimesh.creation.box((0.25, 1, 1e-4)), "parent", "parent", transform=at(-0.375, 0, 0))
    family.add_geometry(trimesh.creation.box((0.25, 1, 1e-4)), "child", "child", "parent", at(0.75, 0, 0))
    family.export(folder / "family.glb")
    keypoints = {"left": [-0.25, 0, 0], "right": [0.25, 0.125, 0], "far": [9, 0, 0]}
    models = [{"path": folder, "keypoints": keypoints}]
    models += [{"path": folder / "plate.obj", "name": "pane", "material": {"finish": "glass"}}]
    labels = dict.fromkeys(["amodal", "normals", "boxes_3d", "keypoints", "parts", "flow"], True)
    with open_set(folder, models=models, labels=labels) as opened:
        yield opened


@pytest.mark.parametrize(("name", "parts"), [("pair", ["piece0", "piece1"]), ("family", ["parent", "child"])])
def test_a_model_of_several_meshes_is_one_instance_with_parts(stage, name, parts):
    [annotation] = stage.shoot(stage.thing(name, at(0, 0, 1))).annotations
    left, right = pixels(16, 16, 24, 48), pixels(40, 16, 48, 48)
    assert (decoded(annotation["segmentation"]) == left | right).all()
    assert annotation["bbox"] == [16, 16, 32, 32]
    assert annotation["area"] == 512
    found = {part["name"]: decoded(part["segmentation"]) for part in annotation["parts"]}
    assert (found[parts[0]] == left).all()
    assert (found[parts[1]] == right).all()


def test_touching_copies_are_two_annotations(stage):
    shot = stage.shoot(stage.thing("plate", at(-0.5, 0, 2)), stage.thing("plate", at(0.5, 0, 2)))
    assert [each["bbox"] for each in shot.annotations] == [[16, 24, 16, 16], [32, 24, 16, 16]]


@pytest.mark.parametrize("name", ["cutout", "stencil"])
def test_mask_and_depth_follow_the_opaque_half_of_a_texture(stage, name):
    shot = stage.shoot(stage.thing(name, at(0, 0, 1)), stage.thing("plate", at(0, 0, 2), 2))
    front, behind = shot.annotations
    assert (decoded(front["segmentation"]) == pixels(16, 16, 32, 48)).all()
    assert (decoded(behind["segmentation"]) == pixels(32, 16, 48, 48)).all()
    assert (decoded(front["amodal_segmentation"]) == pixels(16, 16, 32, 48)).all()
    assert (front["visible_fraction"], behind["visible_fraction"]) == (1, 0.5)
    assert shot.read("depth_file")[32, [20, 44]] == pytest.approx([1, 2], abs=1e-5)


@pytest.mark.parametrize("name", ["pane", "misty"])
def test_glass_is_a_surface(stage, name):
    glass = stage.thing(name, at(0, 0, 1))
    glass = replace(glass, look=replace(glass.look, finish=(0, 0, 1)))
    shot = stage.shoot(glass, stage.thing("plate", at(0, 0, 2)))
    [annotation] = shot.annotations
    assert annotation["area"] == 32 * 32
    assert shot.read("depth_file")[32, 32] == pytest.approx(1, abs=1e-5)


def test_plates_a_millimetre_apart_share_no_pixel(stage):
    shot = stage.shoot(stage.thing("plate", at(0, 0, 1)), stage.thing("plate", at(0.25, 0, 1.001)))
    front, back = (decoded(each["segmentation"]) for each in shot.annotations)
    assert (front == pixels(16, 16, 48, 48)).all()
    assert (back == pixels(48, 16, 56, 48)).all()


def test_visible_fraction_and_slivers(stage):
    square = stage.thing("plate", at(0, 0, 2), 2)
    [half] = stage.shoot(square, stage.thing("plate", at(0.5, 0, 1), labelled=False)).annotations
    assert (half["visible_fraction"], half["iscrowd"]) == (0.5, 0)
    assert half["amodal_bbox"] == [16, 16, 32, 32]
    covers = [stage.thing("plate", at(x, y, 1), labelled=False) for x, y in ((1 / 32, 0), (0, 10 / 32))]
    [sliver] = stage.shoot(square, *covers).annotations
    assert (sliver["area"], sliver["iscrowd"]) == (10, 1)
    assert sliver["visible_fraction"] == pytest.approx(10 / 1024, abs=1e-4)


def test_what_is_outside_the_picture_counts_as_hidden(stage):
    [annotation] = stage.shoot(stage.thing("plate", at(1.25, 0, 1))).annotations
    assert annotation["visible_fraction"] == 0.25


def test_holes_and_pieces_stay_in_one_annotation(stage):
    [ring] = stage.shoot(stage.thing("ring", at(0, 0, 1))).annotations
    assert (decoded(ring["segmentation"]) == pixels(16, 16, 48, 48) & ~pixels(24, 24, 40, 40)).all()
    bar = stage.thing("pair", at(0.375, 0, 1), labelled=False)
    [cut] = stage.shoot(stage.thing("plate", at(0, 0, 2), 2), bar).annotations
    assert (decoded(cut["segmentation"]) == pixels(16, 16, 28, 48) | pixels(36, 16, 48, 48)).all()


def test_depth_is_along_the_axis_and_never_blended(stage):
    wall = stage.shoot(stage.thing("plate", at(0, 0, 2), 10)).read("depth_file")
    assert wall.dtype == np.float32
    assert wall == pytest.approx(np.full((SIDE, SIDE), 2), abs=1e-5)
    turned = Rotation.from_euler("z", 0.4).as_matrix()
    shot = stage.shoot(stage.thing("plate", at(0, 0, 1, turned)), stage.thing("plate", at(0, 0, 3), 20))
    expected = np.where(decoded(shot.annotations[0]["segmentation"]), 1, 3)
    assert shot.read("depth_file") == pytest.approx(expected, abs=1e-5)


def test_sky_is_infinitely_far_and_does_not_flatten_fog(stage):
    shot = stage.shoot(stage.thing("plate", at(0, 10, 10), 20), stage.thing("plate", at(0, 0.75, 1)))
    depth = shot.read("depth_file")
    assert np.isinf(depth[:32]).all()
    assert depth[36, 32] == pytest.approx(10, abs=1e-4)
    black = np.zeros((SIDE, SIDE, 3), np.uint8)
    foggy, _ = degrade(black, Context(depth), DistortConfig(only="fog"), np.random.default_rng(0))
    assert foggy[33:39].mean() > 80
    assert foggy[44:, 20:44].mean() < foggy[33:39].mean() / 4


def test_normals_of_a_ball_point_away_from_its_centre(stage):
    camera = Camera(RIGHT_ANGLE_K, (SIDE, SIDE), at(1, 2, 3, Rotation.from_rotvec([0.3, 1, 0.2]).as_matrix()))
    shot = stage.shoot(stage.thing("ball", camera.pose @ at(0.1, 0, 1)), camera=camera)
    [ball], normals = shot.annotations, shot.read("normals_file")
    mask = decoded(ball["segmentation"])
    assert normals[mask] == pytest.approx(shot.surface_points(ball) / 0.5, abs=0.02)
    assert not normals[~mask].any()
    assert ball["visible_fraction"] == pytest.approx(1, abs=0.003)


def test_3d_box(stage):
    quarter_turn = Rotation.from_euler("z", 90, degrees=True).as_matrix()
    [annotation] = stage.shoot(stage.thing("ball", at(0.5, 0, 3, quarter_turn), 2)).annotations
    box = annotation["box_3d"]
    assert box["size"] == pytest.approx([2, 2, 2], abs=1e-3)
    assert box["centre"] == pytest.approx([0.5, 0, 3], abs=1e-3)
    assert box["corners"][0] == pytest.approx([1.5, -1, 2], abs=1e-3)
    assert box["corners_2d"][0] == pytest.approx([31.5 + 24, 31.5 - 16], abs=0.02)


def test_keypoints_are_visible_hidden_or_outside(stage):
    shot = stage.shoot(
        stage.thing("plate", at(0, 0, 2), 2), stage.thing("plate", at(-0.5, 0, 1), labelled=False)
    )
    [annotation] = shot.annotations
    assert annotation["keypoints"] == [24, 32, 1, 40, 36, 2, 0, 0, 0]
    assert annotation["num_keypoints"] == 2


def test_a_keypoint_goes_with_its_part(stage):
    pair = stage.thing("pair", at(0, 0, 1))
    [annotation] = stage.shoot(replace(pair, asset=replace(pair.asset, absent_parts=("piece0",)))).annotations
    assert annotation["bbox"] == [40, 16, 8, 32]
    assert annotation["keypoints"][:6] == [0, 0, 0, 40, 36, 2]


def test_flow_leads_to_the_next_picture(stage):
    moving = stage.thing("ring", at(0, 0, 1), next_pose=at(0.125, -0.0625, 1))
    shot = stage.shoot(moving)
    mask, flow = decoded(shot.annotations[0]["segmentation"]), shot.read("flow_file")
    assert flow[mask] == pytest.approx(np.tile([4, -2], (mask.sum(), 1)), abs=1e-3)
    assert not flow[~mask].any()
    arrived = stage.shoot(stage.thing("ring", moving.next_pose))
    assert np.abs(shot.read("next_file").astype(int) - arrived.read("render_file")).max() <= 2
