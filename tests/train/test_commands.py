"""train, evaluate, predict and demo as a user runs them, on the real detectron2."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import cv2
import pytest

TINY = ["--set", "crop=96", "--set", "object_size=36", "--set", "batch=4"]


@pytest.fixture(scope="module")
def trained(command, squares, tmp_path_factory):
    folder = tmp_path_factory.mktemp("entraînement 1")
    squares(folder / "data", 24)
    squares(folder / "real", 6, seed=1, with_masks=False, names=("rouge vif", "BLUE"), ids=(5, 0))
    squares(folder / "val", 8, seed=2)
    arguments = ["train", "--data", folder / "data", "--real", folder / "real", *TINY, "--set", "steps=160"]
    command(*arguments, "--out", folder / "run")
    return folder, arguments


def test_it_learns_and_a_moved_run_scores(trained, command, tmp_path):
    folder, _ = trained
    shutil.copytree(folder / "run", tmp_path / "moved")
    done = command("evaluate", tmp_path / "moved", folder / "val", "--json", tmp_path / "scores.json")
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert scores["bbox"]["AP50"] > 85
    assert scores["segm"]["AP50"] > 85
    assert set(scores["bbox"]["per_class"]) == {"Rouge vif", "blue"}
    row = next(line for line in done.stdout.splitlines() if line.startswith("blue"))
    assert float(row.split()[1]) == pytest.approx(scores["bbox"]["per_class"]["blue"]["AP"], abs=0.06)


def test_boxes_only_data_gets_box_scores(trained, command, tmp_path):
    folder, _ = trained
    command("evaluate", folder / "run", folder / "real", "--json", tmp_path / "scores.json")
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert scores["bbox"]["AP50"] > 85
    assert scores["segm"] is None


def test_predict_finds_objects_at_any_resolution_and_carries_on_past_a_bad_file(trained, command, tmp_path):
    folder, _ = trained
    (tmp_path / "in").mkdir()
    picture = cv2.imread(str(folder / "val/0.png"))
    cv2.imwrite(str(tmp_path / "in/a.PNG"), picture)
    cv2.imwrite(str(tmp_path / "in/a.jpg"), cv2.resize(picture, None, fx=10, fy=10))
    (tmp_path / "in/0 bad.jpg").write_text("hello")
    assert (
        "0 bad.jpg"
        in command("predict", folder / "run", tmp_path / "in", "--out", tmp_path / "out", status=2).stderr
    )
    red = json.loads((folder / "val/labels.json").read_text())["annotations"][0]["bbox"]
    for result, zoom in zip(
        json.loads((tmp_path / "out/predictions.json").read_text()), (1, 10), strict=True
    ):
        best = next(each for each in result["objects"] if each["class"] == "Rouge vif")
        assert [value / zoom for value in best["bbox"]] == pytest.approx(red, abs=6)
        assert cv2.imread(str(tmp_path / "out" / result["overlay"])).shape == (96 * zoom, 128 * zoom, 3)


def test_nothing_is_overwritten(trained, command):
    folder, arguments = trained
    weights = (folder / "run/model.pt").read_bytes()
    assert "already trained" in command(*arguments, "--out", folder / "run").stdout
    assert "seed: was 0, now 3" in command(*arguments, "--seed", 3, "--out", folder / "run", status=2).stderr
    assert (folder / "run/model.pt").read_bytes() == weights
    refused = command("predict", folder / "run", folder / "val/0.png", "--out", folder / "data", status=2)
    assert "holds other files" in refused.stderr


def test_mistakes_are_explained(trained, command, squares, tmp_path, monkeypatch):
    _, arguments = trained
    monkeypatch.setenv("CLUTTERGEN_TRAIN_PYTHON", sys.executable)
    out = ["--out", tmp_path / "run"]
    assert "Did you mean 'batch'" in command(*arguments, *out, "--set", "bacth=2", status=2).stderr
    assert (
        "no_such_net" in command(*arguments, *out, "--set", "network.backbone=no_such_net", status=2).stderr
    )
    other = squares(tmp_path / "other", 1, names=("cat", "dog"))
    assert (
        "labels cat, dog, but the model knows" in command(*arguments, *out, "--val", other, status=2).stderr
    )
    assert not (tmp_path / "run").exists()
    (other / "0.png").write_bytes((other / "0.png").read_bytes()[:500])
    assert "0.png is damaged" in command("train", "--data", other, *TINY, *out, status=2).stderr


def test_the_robustness_table_has_the_ap_of_distorted_copies(trained, command, tmp_path):
    folder, _ = trained
    arguments = [
        "evaluate",
        folder / "run",
        folder / "real",
        "--json",
        tmp_path / "scores.json",
        "--robustness",
    ]
    assert "--min-score 0." in command(*arguments, "Motion-Blur", "backlight", "compression").stdout
    scores = json.loads((tmp_path / "scores.json").read_text())
    table = scores["robustness"]
    assert table["clean"] == scores["bbox"]["AP"]
    assert len(table["backlight"]) == len(table["motion_blur"]) == 5
    for file in shutil.copytree(folder / "real", tmp_path / "compressed").glob("*.png"):
        _, encoded = cv2.imencode(".jpg", cv2.imread(str(file)), [cv2.IMWRITE_JPEG_QUALITY, 10])
        cv2.imwrite(str(file), cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    command("evaluate", folder / "run", tmp_path / "compressed", "--json", tmp_path / "copies.json")
    assert table["compression"][4] == json.loads((tmp_path / "copies.json").read_text())["bbox"]["AP"]
    assert "fog needs depth" in command(*arguments, "fog", status=2).stderr


def test_torchrun_with_two_processes_teaches_what_a_forked_team_does(trained, command, tmp_path):
    arguments = [*trained[1], "--set", "steps=3"]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launcher = [
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    done = subprocess.run(
        [sys.executable, *launcher, "-m", "cluttergen", *arguments, "--out", tmp_path / "launched"],
        env={**os.environ, "PYTHONPATH": str(Path(__file__).parents[2]), "GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
    )
    assert done.stdout.count("Trained for 3 steps") == 1, done.stderr
    two_cores = sorted(os.sched_getaffinity(0))[:2]
    command(*arguments, "--out", tmp_path / "forked", preexec_fn=lambda: os.sched_setaffinity(0, two_cores))
    launched, forked = (
        json.loads((tmp_path / name / "history.json").read_text()) for name in ("launched", "forked")
    )
    assert [each["loss"] for each in launched] == pytest.approx([each["loss"] for each in forked], rel=0.02)


def test_demo_runs_end_to_end_and_names_its_picture(command, tmp_path):
    done = command("demo", "--images", 8, "--minutes", 0.15, "--out", tmp_path)
    assert "mask AP50" in done.stdout
    assert done.stdout.splitlines()[-1].endswith(str(tmp_path / "predictions.jpg"))
    assert cv2.imread(str(tmp_path / "predictions.jpg")).shape[0] == 384
