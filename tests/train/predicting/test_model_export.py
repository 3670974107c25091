"""Exported models, run by the docs' own snippets in a process that has none of our code."""

import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch

from cocoset import masks
from cocoset.errors import UserError
from cocoset.images import read_picture, write_picture
from cocoset.run_folder import MANIFEST, WEIGHTS
from train import runs
from train.config import Network
from train.detector import Detector
from train.exports.graph import Graph
from train.exports.job import export_model
from train.models.base import ModelSpec
from train.models.build import build_model

GUIDE = (Path(__file__).parents[3] / "docs/predict.md").read_text()
SNIPPETS = dict(zip(("onnx", "torchscript"), re.findall(r"```python\n(.*?)```", GUIDE, re.S), strict=True))
BLANK = np.full((150, 100, 3), 120, np.uint8)
STRANGER = """
import pickle, shutil, sys
import numpy
snippet, blocked, photos = pickle.load(sys.stdin.buffer)
sys.modules.update(dict.fromkeys(blocked))
found = []
for photo in photos:
    shutil.copy(photo, "photo.jpg")
    exec(snippet)
    found.append((names, *map(numpy.asarray, (boxes, scores, classes, masks))))
pickle.dump(found, sys.stdout.buffer)
"""
OURS = ["detectron2", "timm", "cluttergen", "train", "cocoset"]


def found_by_a_stranger(folder, snippet, blocked, pictures):
    files = [str(folder / f"{number}.png") for number in range(len(pictures))]
    for file, picture in zip(files, pictures, strict=True):
        write_picture(Path(file), picture)
    request = pickle.dumps((snippet, blocked, files))
    done = subprocess.run(
        [sys.executable, "-I", "-c", STRANGER], input=request, cwd=folder, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    return pickle.loads(done.stdout)


def clear_threshold(detector, pictures):
    """In the widest gap between scores that `BLANK` does not reach, so that rounding decides nothing."""
    blank, *others = ([each.score for each in detector.detect(p, 0, False)] for p in (BLANK, *pictures))
    lowest, highest = max(blank), min(map(max, others))
    assert lowest < highest
    scores = np.unique(np.clip(np.concatenate([blank, *others]), lowest, highest))
    return float(scores[np.diff(scores).argmax() :][:2].mean())


def assert_same(detector, min_score, pictures, exported):
    for picture, (names, boxes, scores, classes, bitmaps) in zip(pictures, exported, strict=True):
        expected = detector.detect(picture, min_score)
        assert bool(expected) == (picture is not BLANK)
        assert names == detector.spec.classes
        assert classes.tolist() == [each.class_number for each in expected]
        assert scores.tolist() == pytest.approx([each.score for each in expected], abs=1e-3)
        assert (boxes.shape, bitmaps.shape) == ((len(expected), 4), (len(expected), *picture.shape[:2]))
        for each, box, bitmap in zip(expected, boxes, bitmaps, strict=True):
            assert [*box[:2], *(box[2:] - box[:2])] == pytest.approx(each.bbox, abs=0.05)
            assert (masks.decode(each.segmentation) != bitmap).sum() <= 2 + 0.002 * bitmap.sum()


@pytest.fixture(scope="module")
def pictures(photos):
    picture = read_picture(photos / "0.png")
    return [picture, cv2.resize(picture, (1001, 677)), cv2.resize(picture, (61, 70))]


@pytest.mark.parametrize(("kind", "absent"), [("onnx", "torch"), ("torchscript", "torchvision")])
def test_a_compact_model_finds_the_same_once_exported(run, pictures, command, tmp_path, kind, absent):
    detector = Detector(*runs.load_model(run))
    min_score = clear_threshold(detector, pictures)
    if kind == "onnx":
        command("export", run, "--format", kind, "--min-score", min_score, "--out", tmp_path)
    else:
        export_model(run, kind, tmp_path, min_score)
    shown = [*pictures, BLANK]
    assert_same(
        detector, min_score, shown, found_by_a_stranger(tmp_path, SNIPPETS[kind], [*OURS, absent], shown)
    )


def test_so_does_a_zoo_model(run, pictures, tmp_path):
    torch.manual_seed(0)
    network = Network(kind="zoo", backbone="mask_rcnn_R_50_FPN_3x")
    spec = ModelSpec(network=network, classes=["a", "b"], working_side=32, softening=0)
    detector = Detector(build_model(spec, False).eval(), spec)
    for key, values in detector.model.state_dict().items():
        # Untrained, the blocks would amplify one another without bound.
        values *= 0.3 if "norm.weight" in key else 1
    manifest = json.loads((run / MANIFEST).read_text())
    (tmp_path / MANIFEST).write_text(json.dumps({**manifest, "model": spec.model_dump(mode="json")}))
    runs.save(tmp_path / WEIGHTS, detector.model.state_dict())
    min_score, shown = clear_threshold(detector, pictures[1:2]), [pictures[1], BLANK]
    for kind, first in (("onnx", ""), ("torchscript", "import torchvision\n")):
        export_model(tmp_path, kind, tmp_path, min_score)
        assert_same(
            detector, min_score, shown, found_by_a_stranger(tmp_path, first + SNIPPETS[kind], OURS, shown)
        )


@pytest.mark.parametrize("softening", [0, 0.3, 0.7, 2.5])
@pytest.mark.parametrize("size", [(1, 1), (3, 700), (48, 64), (30, 41), (60, 83), (96, 128), (333, 250)])
def test_the_graph_resizes_and_softens_as_opencv_does(size, softening):
    spec = ModelSpec(network=Network(), classes=[], working_side=np.sqrt(48 * 64), softening=softening)
    picture = np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8)
    ours = Graph(None, spec, 0).prepared(torch.from_numpy(picture)).numpy()
    errors = np.abs(ours.astype(int) - Detector(None, spec).prepared(picture))
    assert errors.max() <= 1
    assert errors.mean() < 0.01


def test_mistakes_are_explained_and_no_model_is_replaced(run, photos, command, tmp_path):
    out = ["--out", tmp_path]
    assert "is a run" in command("export", run, "--format", "yolo", *out, status=2).stderr
    assert "is for datasets" in command("export", run, "--format", "onnx", "--boxes", *out, status=2).stderr
    with pytest.raises(UserError, match="is not a run"):
        export_model(photos, "onnx", tmp_path)
    (tmp_path / "model.onnx").write_text("mine")
    with pytest.raises(UserError, match="exists"):
        export_model(run, "onnx", tmp_path)
    assert (tmp_path / "model.onnx").read_text() == "mine"
