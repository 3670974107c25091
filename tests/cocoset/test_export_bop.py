"""The BOP export of a real render, by reprojection."""

import json
import shutil

import cv2
import numpy as np
import pytest
import trimesh

from cluttergen.cli import run_command
from cocoset.errors import UserError

SIDE = 64
LOW, HIGH = np.array([1.0, 2, 3]), np.array([9.0, 8, 7])
"""A brick's corners in its file, in centimetres."""


@pytest.fixture(scope="module")
def rendered(tmp_path_factory, command):
    folder = tmp_path_factory.mktemp("bop")
    brick = trimesh.creation.box(bounds=[LOW, HIGH])
    brick.visual.vertex_colors = [200, 100, 50, 255]
    brick.export(folder / "brick.ply")
    config = {
        "models": [{"path": "brick.ply", "units": "cm", "up": "y"}, {"marker": "blue"}],
        "targets": {"count": 5},
        "distractors": {"count": 2},
        "camera": {"apparent_size": [0.5, 0.7]},
        "render": {"samples": 1},
        "distort": False,
    }
    (folder / "config.yaml").write_text(json.dumps(config))
    options = ["--images", 4, "--size", SIDE, "--val-share", 0.5, "--workers", 1]
    command("generate", folder / "config.yaml", "--out", folder / "data", *options)
    return folder


@pytest.fixture(scope="module")
def bop(rendered):
    """By way of `distort`, whose dataset names its models only through its source."""
    run_command("distort", rendered / "data", "--out", rendered / "noisy", "--only", "noise", "--workers", 1)
    run_command("export", rendered / "noisy", "--format", "bop", "--out", rendered / "bop")
    return rendered / "bop"


def read(path):
    return json.loads(path.read_text()) if path.suffix == ".json" else cv2.imread(str(path), -1)


def instances(bop):
    """Each with its files read as BOP's format describes them."""
    for scene in bop.glob("*_pbr/000000"):
        cameras, poses, infos = (read(scene / f"scene_{name}.json") for name in ("camera", "gt", "gt_info"))
        for key, camera in cameras.items():
            stem = f"{int(key):06d}"
            assert read(scene / f"rgb/{stem}.jpg").shape == (SIDE, SIDE, 3)
            depth = read(scene / f"depth/{stem}.png") * camera["depth_scale"]
            for number, (pose, info) in enumerate(zip(poses[key], infos[key], strict=True)):
                whole, visible = (
                    read(scene / f"{name}/{stem}_{number:06d}.png") == 255 for name in ("mask", "mask_visib")
                )
                model = trimesh.load(bop / f"models/obj_{pose['obj_id']:06d}.ply", process=False)
                model.vertices = model.vertices @ np.reshape(pose["cam_R_m2c"], (3, 3)).T + pose["cam_t_m2c"]
                yield pose["obj_id"], model, np.reshape(camera["cam_K"], (3, 3)), depth, whole, visible, info


def ray_depths(model, k, pixels):
    """How far along the optical axis each pixel's ray first meets the model, by Cramer's rule."""
    rays = np.column_stack([pixels, np.ones(len(pixels))]) @ np.linalg.inv(k).T
    a, b, c = model.triangles.transpose(1, 0, 2)
    weights = np.stack([rays @ np.cross(*pair).T for pair in ((b, c), (c, a), (a, b))])
    with np.errstate(divide="ignore", invalid="ignore"):
        depths = (a * np.cross(b, c)).sum(axis=1) / weights.sum(axis=0)
    return np.where((weights > 0).all(axis=0) | (weights < 0).all(axis=0), depths, np.inf).min(axis=1)


def test_each_model_at_its_pose_gives_the_visible_depth(bop, rendered):
    seen = []
    for obj_id, model, k, depth, _, visible, _ in instances(bop):
        errors = abs(ray_depths(model, k, np.argwhere(visible)[:, ::-1]) - depth[visible])
        assert (errors < 0.1).mean() > 0.95, "millimetres"
        seen.append(obj_id)
    assert sorted(seen) == sorted(
        each["category_id"] for each in read(rendered / "data/coco_annotations.json")["annotations"]
    )
    assert set(seen) == {1, 2}


def test_whole_masks_and_their_counts_are_the_reprojected_bricks(bop):
    canvas = np.argwhere(np.ones((3 * SIDE, 3 * SIDE))) - SIDE
    fractions = []
    for _, model, k, depth, whole, visible, info in (each for each in instances(bop) if each[0] == 1):
        hit = np.isfinite(ray_depths(model, k, canvas[:, ::-1]))
        assert (whole != hit.reshape(3 * SIDE, -1)[SIDE:-SIDE, SIDE:-SIDE]).sum() <= 1
        assert info["px_count_all"] == pytest.approx(hit.sum(), abs=1)
        assert (info["px_count_visib"], info["px_count_valid"]) == (visible.sum(), (depth[whole] > 0).sum())
        assert info["visib_fract"] == pytest.approx(visible.sum() / hit.sum(), abs=0.01)
        for key, points, tolerance in (("bbox_obj", canvas[hit], 2), ("bbox_visib", np.argwhere(visible), 0)):
            box = [*points.min(axis=0)[::-1], *np.ptp(points, axis=0)[::-1]]
            assert info[key] == pytest.approx(box, abs=tolerance)
        fractions.append(info["visib_fract"])
    assert min(fractions) < 0.9, "some brick must be partly hidden for this to prove anything"


def test_models_are_in_millimetres_in_their_files_coordinates_and_colours(bop):
    brick, marker = (trimesh.load(bop / f"models/obj_00000{n}.ply", process=False) for n in (1, 2))
    np.testing.assert_allclose(brick.bounds, [10 * LOW, 10 * HIGH], atol=1e-3)
    np.testing.assert_allclose(brick.visual.vertex_colors[:, :3], [[200, 100, 50]] * 8, atol=1)
    assert any(blue > 100 > red for red, _, blue, _ in marker.visual.vertex_colors)
    expected = {"min_x": 10, "min_y": 20, "min_z": 30, "size_x": 80, "size_y": 60, "size_z": 40}
    assert read(bop / "models/models_info.json")["1"] == pytest.approx(
        {"name": "brick", "diameter": np.linalg.norm([80, 60, 40]), **expected}
    )


def test_the_split_is_the_datasets(bop, rendered):
    for split in ("train", "val"):
        ids = [str(image["id"]) for image in read(rendered / f"data/{split}.json")["images"]]
        assert list(read(bop / f"{split}_pbr/000000/scene_gt.json")) == ids


def second_model(manifest):
    manifest["config"]["models"].append({"marker": "red", "name": "brick"})


@pytest.mark.parametrize(
    ("file", "change", "cause"),
    [
        ("coco_annotations", lambda coco: coco["annotations"][0].pop("pose"), "needs poses"),
        ("coco_annotations", lambda coco: coco["annotations"][0].update(scale=3), "differ in size"),
        ("coco_annotations", lambda coco: coco["images"][0].update(distortion_coefficients=[1]), "lens"),
        ("dataset", second_model, "brick has several shapes"),
        ("dataset", lambda manifest: manifest["config"]["models"][0].update(path="/gone.ply"), "gone.ply"),
        ("dataset", lambda manifest: manifest.pop("assets"), "does not name them"),
        ("dataset", lambda manifest: manifest["assets"].clear(), "brick.ply has changed"),
    ],
)
def test_what_bop_cannot_hold_is_refused(rendered, tmp_path, file, change, cause):
    path = shutil.copytree(rendered / "data", tmp_path / "data") / f"{file}.json"
    document = read(path)
    change(document)
    path.write_text(json.dumps(document))
    with pytest.raises(UserError, match=cause):
        run_command("export", tmp_path / "data", "--format", "bop", "--out", tmp_path / "bop")
    assert not (tmp_path / "bop").exists()
