"""`generate` and `check` as a user runs them."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
import trimesh
from pycocotools.coco import COCO
from scenery import decoded, shots

ROOT = Path(__file__).parents[2]
SMALL = ["tabletop", "--size", "96x64", "--set", "distractors.count=6", "--val-share", "0.4"]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def labels(folder):
    return {
        path: content
        for path, content in contents(folder).items()
        if path.parts[0] not in ("images", "renders")
    }


@pytest.fixture(scope="module")
def dataset(command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("jeu de données")
    done = command("generate", *SMALL, "--images", 6, "--workers", 2, "--out", folder)
    assert "6/6" in done.stderr
    return folder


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


def test_a_killed_run_resumes_and_extends_to_the_labels_of_an_unbroken_one(dataset, command, tmp_path):
    arguments = ["generate", *SMALL, "--workers", "1", "--out", str(tmp_path)]
    with subprocess.Popen([ROOT / "run", *arguments, "--images", "5"], stderr=subprocess.DEVNULL) as process:
        while not (tmp_path / "records/000001.json").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(signal.SIGKILL)
    first = tmp_path / "images/000000.jpg"
    written = first.stat().st_mtime_ns
    command(*arguments, "--images", 6)
    assert first.stat().st_mtime_ns == written
    assert labels(tmp_path) == labels(dataset)


def test_a_crashed_worker_is_replaced(dataset, tmp_path):
    arguments = ["generate", *SMALL, "--workers", "1", "--images", "6", "--out", tmp_path]
    with subprocess.Popen([ROOT / "run", *arguments], stderr=subprocess.DEVNULL) as process:
        while not (tmp_path / "records/000000.json").exists():
            assert process.poll() is None
            time.sleep(0.01)
        [worker] = subprocess.check_output(["pgrep", "-P", str(process.pid)]).split()
        os.kill(int(worker), signal.SIGKILL)
    assert process.returncode == 0
    assert shots(tmp_path)[5].annotations == shots(dataset)[5].annotations


def test_another_config_is_refused_and_changes_nothing(dataset, command):
    before = contents(dataset)
    done = command("generate", *SMALL, "--images", 7, "--seed", 1, "--out", dataset, status=2)
    assert "seed: was 0, now 1" in done.stderr
    assert contents(dataset) == before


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
