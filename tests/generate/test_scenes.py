"""Whole scenes from the real worker: physics, and the user's own libraries."""

from itertools import combinations

import cv2
import numpy as np
import OpenEXR
import pytest
import trimesh
from scenery import open_set, write_png

from assets.finding import class_names, find_models, find_texture_sets
from assets.sources import TextureSet
from blender_gen.catalogue import Shelves


def test_dropped_cubes_come_to_rest_in_the_bin_without_intersecting(tmp_path):
    cube = trimesh.creation.box((0.1, 0.1, 0.1)).apply_translation((0.3, 0, 0))
    cube.export(tmp_path / "cube.ply")
    counts = {"targets.count": 30, "distractors.count": 0, "camera.apparent_size": 0.25}
    with open_set(tmp_path, "bin", models=[tmp_path / "cube.ply"], **counts) as stage:
        plan, _, again = (stage.ask("plan", index) for index in (0, 1, 0))
        assert len(stage.shoot_plan(plan).annotations) > 8
    assert np.array([thing.pose for thing in plan.objects]) == pytest.approx(
        np.array([thing.pose for thing in again.objects])
    )
    dense = cube.subdivide().subdivide().vertices
    points = [trimesh.transform_points(dense, thing.pose) for thing in plan.objects]
    floor, lowest = plan.slabs[0], np.array([each[:, 2].min() for each in points])
    assert np.abs(np.array(points)[..., :2]).max(axis=(0, 1)) == pytest.approx(floor.high[:2], abs=0.003)
    assert lowest.min() > -0.002
    assert (lowest < 0.002).sum() >= 4
    assert 0.05 < lowest.max() < 0.7
    for (one, _), (_, other) in combinations(zip(points, plan.objects, strict=True), 2):
        local = trimesh.transform_points(one, np.linalg.inv(other.pose)) - (0.3, 0, 0)
        assert np.abs(local).max(axis=1).min() > 0.05 - 0.002


def test_the_users_own_assets_are_what_is_rendered(tmp_path):
    write_png(tmp_path / "photos/wall.png", [[(250, 0, 250)] * 4] * 3)
    write_png(tmp_path / "pbr/Moss_Color.png", [[(0, 200, 0)]])
    write_png(tmp_path / "pbr/Moss_NormalGL.png", [[(128, 128, 255)]])
    (tmp_path / "indoor").mkdir()
    with OpenEXR.File({}, {"RGB": np.full((8, 16, 3), 40, np.float32)}) as hdri:
        hdri.write(str(tmp_path / "indoor/white.exr"))
    trimesh.creation.icosphere().export(tmp_path / "ball.stl")
    own = {
        "distractors": {"models": [tmp_path / "ball.stl"], "builtin_weight": 0, "count": 3},
        "lighting": {"hdris": [tmp_path / "indoor"], "builtin_weight": 0},
        "surfaces": {"textures": [tmp_path / "pbr"], "builtin_weight": 0},
        "backgrounds": {"photos": [tmp_path / "photos"], "pattern_weight": 0, "hdri_weight": 0},
    }
    for preset in ("expo", "tabletop"):
        with open_set(tmp_path, preset, **own) as stage:
            plan = stage.ask("plan", 0)
            shot = stage.shoot_plan(plan)
        assert [thing.asset.source.path.name for thing in plan.objects if thing.target is None] == [
            "ball.stl"
        ] * 3
        assert shot.image["scene"] == "indoor"
        background = cv2.erode((shot.read("instances_file") == 0).astype(np.uint8), np.ones((3, 3))) > 0
        red, green, blue = np.median(shot.rgb[background], axis=0)
        if preset == "expo":
            assert (red, green, blue) == pytest.approx((250, 0, 250), abs=12)
            assert np.isinf(shot.read("depth_file")[background]).all()
        else:
            assert green > max(red, blue) + 40


def test_libraries_mix_by_weight_not_by_size():
    shelves, rng = Shelves([["a"], ["b"] * 100], [3, 1]), np.random.default_rng(0)
    drawn = [shelves.draw(rng, builtin_weight=4) for _ in range(2000)]
    assert [drawn.count(each) / 2000 for each in ("a", "b", None)] == pytest.approx(
        [3 / 8, 1 / 8, 1 / 2], abs=0.03
    )


def test_a_large_library_is_seen_whole_but_little_at_a_time():
    shelves, rng = Shelves([list(range(1000))], [1]), np.random.default_rng(0)
    scenes = [{shelves.draw(rng, 0, index) for _ in range(40)} for index in range(500)]
    assert len(set().union(*scenes[:10])) <= 120
    assert len(set().union(*scenes)) == 1000


def test_texture_maps_are_grouped_by_name(tmp_path):
    names = ["Wood01_1K-JPG_Color.jpg", "Wood01_1K-JPG_Roughness.jpg", "Wood01_1K-JPG_Displacement.jpg"]
    names += ["rock_diff_2k.PNG", "rock_nor_gl_2k.PNG", "holiday.jpg", "rusty_metal.jpg"]
    files = [tmp_path / name for name in names]
    for file in files:
        file.touch()
    assert set(find_texture_sets(tmp_path)) == {
        TextureSet(files[0], roughness=files[1]),
        TextureSet(files[3], normal=files[4]),
        TextureSet(files[5]),
        TextureSet(files[6]),
    }


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("a/Mug.obj", "Mug"),
        ("mug/models/model_normalized.obj", "mug"),
        ("mug/texturedMesh.obj", "mug"),
        ("apple/Textured.obj", "apple"),
        ("shoe/meshes/model.obj", "shoe"),
        ("cafe\u0301.ply", "café"),
    ],
)
def test_class_names(tmp_path, path, name):
    assert class_names([tmp_path / path]) == [name]


def test_files_of_one_name_are_told_apart_by_their_folders_and_bare_copies_are_skipped(tmp_path):
    for name in ("jug/scan.obj", "mug/tsdf/textured.obj", "mug/tsdf/nontextured.ply", "pot/gltf/scan.obj"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert class_names(find_models(tmp_path)) == ["jug", "mug", "pot"]
