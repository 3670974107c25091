"""`generate` and `check` as a user runs them."""

import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
import trimesh
from pycocotools.coco import COCO
from scenery import SMALL, contents, decoded, labels, shots

ROOT = Path(__file__).parents[2]


def test_layout_and_annotations(dataset):
    coco = COCO(dataset / "coco_annotations.json")
    assert [category["name"] for category in coco.dataset["categories"]] == ["red", "green", "blue", "black"]
    assert list(coco.anns) == list(range(1, len(coco.anns) + 1))
    for index, shot in enumerate(shots(dataset)):
        assert shot.image["file_name"] == f"images/{index:06d}.jpg"
        assert shot.read("file_name").shape == shot.rgb.shape == (64, 96, 3)
        instances, depth = shot.read("instances_file"), shot.read("depth_file")
        assert (instances.dtype, depth.dtype) == (np.uint16, np.float32)
        assert np.isfinite(depth[instances > 0]).all()
        assert len(np.unique(instances)) - 1 > len(shot.annotations) > 0
        assert shot.image["scene"] in ("indoor", "outdoor")
        for annotation in shot.annotations:
            mask = instances == annotation["instance_id"]
            assert (coco.annToMask(annotation) == mask).all()
            assert annotation["area"] == mask.sum()
            assert annotation["bbox"] == list(cv2.boundingRect(mask.astype(np.uint8)))
            assert annotation["iscrowd"] == (annotation["visible_fraction"] < 0.1)
            assert not {"amodal_bbox", "box_3d", "keypoints", "parts"} & annotation.keys()
    assert any(shot.image["distortions"] for shot in shots(dataset))
    assert {path.name for path in dataset.iterdir() if path.is_dir()} == {
        "images",
        "renders",
        "depth",
        "instances",
        "records",
    }
    train, val = (set(COCO(dataset / name).imgs) for name in ("train.json", "val.json"))
    assert train and val
    assert sorted([*train, *val]) == list(range(6))


def test_another_config_is_refused_and_changes_nothing(dataset, command):
    before = contents(dataset)
    done = command("generate", *SMALL, "--images", 7, "--seed", 1, "--out", dataset, status=2)
    assert "seed: was 0, now 1" in done.stderr
    assert contents(dataset) == before


def test_shards_merge_into_the_files_of_one_run(dataset, command, tmp_path):
    for shard in (1, 2):
        command("generate", *SMALL, "--images", 6, "--shard", f"{shard}/2", "--out", tmp_path / str(shard))
    assert [shot.image["id"] for shot in shots(tmp_path / "1")] == [1, 3, 5]
    assert "is whole (images: 3)" in command("check", tmp_path / "1").stdout
    command("merge", tmp_path / "1", tmp_path / "2", "--out", tmp_path / "merged")
    assert labels(tmp_path / "merged") == labels(dataset)
    assert contents(tmp_path / "merged/images") == contents(tmp_path / "1/images") | contents(
        tmp_path / "2/images"
    )


def test_a_shard_with_no_image_is_an_empty_dataset(dataset, command, tmp_path):
    command("generate", *SMALL, "--images", 6, "--shard", "7/8", "--out", tmp_path / "empty")
    assert shots(tmp_path / "empty") == []
    command("merge", tmp_path / "empty", dataset, "--out", tmp_path / "merged")
    assert contents(tmp_path / "merged") == contents(dataset)


def test_a_model_counts_by_its_contents_not_its_place(command, tmp_path):
    (tmp_path / "a").mkdir()
    trimesh.creation.box().export(tmp_path / "a/box.ply")
    arguments = ["generate", *SMALL, "--images", 1, "--out", tmp_path / "out", "--models"]
    command(*arguments, tmp_path / "a")
    shutil.move(tmp_path / "a", tmp_path / "b")
    command(*arguments, tmp_path / "b/box.ply")
    trimesh.creation.box((1, 1, 2)).export(tmp_path / "b/box.ply")
    assert "asset_hashes" in command(*arguments, tmp_path / "b", status=2).stderr


def test_blenderproc_run_gives_the_same_labels(dataset, command, tmp_path):
    script = ["blenderproc", "run", ROOT / "blender_gen/main.py"]
    command(*script, *SMALL, "--images", 6, "--out", tmp_path)
    assert labels(tmp_path) == labels(dataset)
    assert "nonsense" in command(*script, "nonsense", "--out", tmp_path, status=2).stderr


def test_blenderproc_is_not_left_to_swallow_blend(command, tmp_path):
    script = ["blenderproc", "run", ROOT / "blender_gen/main.py", *SMALL, "--images", 1]
    assert "Use ./run generate" in command(*script, "--out", tmp_path, "--blend", 0, status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--set", "camera.fvo=30"], "unknown key 'fvo'. Did you mean 'fov'?"),
        (["--set", "targets.count=[9, 2]"], "targets.count = [9, 2]"),
        (["--set", "distractors.count=1000"], "the limit is 1000"),
        (["--set", "distractors.families=dragon"], "'dragon'"),
        (["--set", "placement=orbiting"], "'orbiting'"),
        (["--set", "labels.keypoints=true"], "no entry of `models` has `keypoints`"),
        (["--set", "camera={K: [[50,0,500],[0,50,500],[0,0,1]], distortion: [-1,0,0,0]}"], "folds over"),
        (["--size", "100000x10"], "100000"),
        (["--size", "big"], "size"),
        (["--images", "0"], "images = 0"),
        (["--workers", "0"], "--workers"),
        (["--workers", "2", "--scheduler", "tcp://127.0.0.1:1"], "Leave out --workers"),
        (["--shard", "3/2"], "--shard 3/2"),
        (["--quality", "best"], "'draft', 'standard' or 'high'"),
        (["--models", "nowhere.obj"], "nowhere.obj does not exist"),
        (["--models", "notes.txt"], "notes.txt"),
        (["--models", "broken.glb"], "broken.glb"),
        (["--set", "lighting.hdris=broken.exr"], "broken.exr"),
        (["--set", "backgrounds.photos=broken.png"], "broken.png"),
        (["--out", "notes.txt/out"], "Cannot write to notes.txt/out"),
        (["missing.yaml"], "missing.yaml"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(command, tmp_path, arguments, cause):
    for name in ("notes.txt", "broken.glb", "broken.exr", "broken.png"):
        (tmp_path / name).write_text("hello")
    assert cause in command("generate", "--out", "out", *arguments, cwd=tmp_path, status=2).stderr
    assert not (tmp_path / "out").exists()


def test_check_describes_a_model_and_draws_it(command, tmp_path):
    (tmp_path / "Mug").mkdir()
    trimesh.creation.box((40, 60, 90)).export(tmp_path / "Mug/model.stl")
    report = command("check", "Mug/model.stl", cwd=tmp_path).stdout
    assert "40 × 60 × 90 mm (units: mm, up: z), 12 triangles" in report
    picture = cv2.imread(str(tmp_path / "Mug.turntable.png")).astype(int)
    assert picture.shape == (512, 1024, 3)
    blue, _, red = picture[128, 128]
    assert blue > red + 20


def test_a_users_own_train_module_shadows_nothing(command, tmp_path):
    for name in ("train.py", "assets.py"):
        (tmp_path / name).write_text("raise SystemExit(9)")
    command("generate", *SMALL, "--images", 1, "--out", "out", cwd=tmp_path)
    assert decoded(
        json.loads((tmp_path / "out/records/000000.json").read_text())["annotations"][0]["segmentation"]
    ).any()
    assert "is not a run" in command("evaluate", "nowhere", "out", cwd=tmp_path, status=2).stderr
