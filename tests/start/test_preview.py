"""`generate --preview` and `--blend`."""

import re
import subprocess
import sys

import cv2
import numpy as np
import pytest
from scenery import contents, shots

from blender_gen import preview
from blender_gen.config import load_config
from blender_gen.trial import Trial
from blender_gen.wheel import blender_environment
from cluttergen.cli import run_command
from cocoset.errors import UserError
from cocoset.workers.options import WorkerOptions

RENDER = """
import os, sys, bpy
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
assert all(image.packed_file for image in bpy.data.images if image.type == "IMAGE")
assert all(mesh.users and not mesh.use_fake_user for mesh in bpy.data.meshes)
bpy.ops.render.render(write_still=True)
os._exit(0)
"""


def tile(sheet, number, size):
    """Of a sheet of four, less its frame."""
    row, column = divmod(number, 2)
    cell = np.hsplit(np.vsplit(sheet, 2)[row], 2)[column]
    return cv2.resize(cell[22:-2, 2:-2], size, interpolation=cv2.INTER_AREA).astype(int)


def test_the_preview_shows_the_run_and_foretells_its_size(workshop):
    folder, _, previewed = workshop
    sheet = cv2.imread(str(folder / "data.preview.jpg"))
    for number, shot in enumerate(shots(folder / "data")):
        difference = np.abs(tile(sheet, number, (96, 64)) - shot.read("file_name")).max(axis=2)
        assert np.median(difference) < 8
        assert difference.max() > 60, "no outline or caption"
    [kilobytes] = re.findall(r"Estimate for 4 images .*: \d+ s, ([\d.]+)kB", previewed)
    written = sum(
        len(data) for path, data in contents(folder / "data").items() if path.name != "dataset.json"
    )
    assert float(kilobytes) * 1000 == pytest.approx(written, rel=0.05)


def test_a_dear_config_is_previewed_smaller_and_leaves_a_dataset_alone(
    workshop, monkeypatch, capsys, tmp_path
):
    folder, _, _ = workshop
    (tmp_path / "data").symlink_to(folder / "data")
    before = contents(folder / "data")
    monkeypatch.setattr(preview, "_MAX_SAMPLES", 1)
    monkeypatch.setattr(preview, "_MIN_SHRUNK_SIDE", 64)
    config = load_config(folder / "workshop.yaml", {"size": "960x640", "images": 4, "distractors.count": 5})
    result = preview.preview(config, tmp_path / "data", WorkerOptions(1), "cpu")
    printed = capsys.readouterr()
    assert "preview at 96x64" in printed.out
    assert "differs in size" in printed.err
    assert contents(folder / "data") == before
    assert result.disk_bytes > 50 * sum(map(len, before.values()))
    sheet = cv2.imread(str(result.sheet))
    for number, shot in enumerate(shots(folder / "data")):
        assert np.median(np.abs(tile(sheet, number, (96, 64)) - shot.read("render_file"))) < 25


def test_the_time_estimate_pays_for_start_up_only_once():
    trials = [Trial(5, 1, 9, first=True), Trial(3, 1, 2, first=False), Trial(2, 1, 4, first=False)]
    assert preview._seconds(trials, rounds=100, growth=1) == 10 + 100 * 4
    assert preview._seconds(trials, rounds=100, growth=2) == 10 + 100 * 7


def test_a_blend_renders_the_same_picture_elsewhere(workshop, tmp_path):
    folder, arguments, _ = workshop
    run_command(*arguments, "--blend", 2)
    with pytest.raises(UserError, match="exists"):
        run_command(*arguments, "--blend", 2)
    moved = (folder / "data.000002.blend").rename(tmp_path / "moved.blend")
    subprocess.run([sys.executable, "-c", RENDER, moved], env=blender_environment(), check=True)
    again = cv2.imread(str(tmp_path / "data.000002.png"))
    assert cv2.PSNR(again, shots(folder / "data")[2].read("render_file")) > 40


def test_a_blend_of_another_config_is_refused(workshop):
    with pytest.raises(UserError, match="differs in seed"):
        run_command(*workshop[1], "--blend", 1, "--seed", 5)
