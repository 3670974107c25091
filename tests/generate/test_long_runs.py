"""What must stay flat in a long run, in counts of work, and the choices of device and quality."""

import json
import os
import shutil
from collections import Counter
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from census import ask_census
from scenery import SMALL

from blender_gen import arguments, job
from blender_gen.config import load_config
from blender_gen.devices import Device, choose_device
from blender_gen.pool import open_pool
from cluttergen.cli import build_parser
from cocoset.errors import UserError
from cocoset.store import Store

NO_GPU = {**os.environ, "CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1"}


def test_hundreds_of_scenes_leave_nothing_behind(tmp_path):
    """The same 20 scenes come ten times, so whatever differs between rounds is a leak."""
    tiny = {"size": 16, "targets.count": 1, "distractors.count": 2, "render.samples": 1}
    _, early, *_, late = ask_census(tiny, *[("make", range(20), tmp_path)] * 10)
    assert late["calls"]["studio.py:make_image"] == 20
    for count in ("blocks", "temporary", "descriptors"):
        assert late[count] == early[count]
    assert late["calls"].total() <= 1.01 * early["calls"].total()
    assert late["bytes"] - early["bytes"] < 40 * 2**20


def test_300_objects_are_labelled_from_one_render(tmp_path):
    crowd = {"size": 96, "targets.count": 300, "distractors.count": 0, "camera.apparent_size": [0.08, 0.12]}
    [made] = ask_census(crowd | {"render.samples": 1}, ("make", [0], tmp_path))
    labelled = len(Store(tmp_path).record(0)["annotations"])
    assert labelled > 250
    assert made["calls"]["renderer.py:_render"] == 1
    assert made["calls"]["silhouette.py:silhouette"] == made["calls"]["masks.py:encode"] == labelled


def test_one_image_added_to_5000_costs_one_render_and_no_decoding(dataset, tmp_path, monkeypatch):
    store = Store(shutil.copytree(dataset, tmp_path / "out"))
    first = store.record(0)["image"]
    for index in range(6, 5000):
        image = json.loads(json.dumps(first).replace("000000.", f"{index:06d}.")) | {"id": index}
        for key in ("file_name", "render_file", "depth_file", "instances_file"):
            os.link(store.folder / first[key], store.folder / image[key])
        store.record_path(index).write_text(json.dumps({"image": image, "annotations": []}))
    work, reads, read = Counter(), Counter(), Store.record

    def counted_read(self, index):
        reads[index] += 1
        return read(self, index)

    @contextmanager
    def counting_runner(config, catalogue, _):
        with open_pool(config, catalogue, 1) as pool:

            def run(tasks, default_limit=None):
                for task, result in pool.run(tasks):
                    work[task[0]] += 1
                    yield task, result

            yield SimpleNamespace(run=run)

    monkeypatch.setattr(Store, "record", counted_read)
    monkeypatch.setattr("cv2.imdecode", lambda *_: pytest.fail("a resumed run decoded a picture"))
    args = build_parser().parse_args(["generate", *SMALL, "--images", "5001", "--out", str(store.folder)])
    job.generate(arguments.config_from(args), store.folder, counting_runner)
    assert work["make_image"] == 1
    assert {reads[index] for index in range(6, 5000)} == {2}
    assert len(json.loads((store.folder / "coco_annotations.json").read_text())["images"]) == 5001


def test_a_gpu_that_is_not_there_is_an_error_and_auto_says_what_it_chose(dataset, command, tmp_path):
    small = ["generate", *SMALL, "--images", 1, "--out", tmp_path / "out", "--device"]
    assert "--device gpu: Cycles finds no GPU" in command(*small, "gpu", env=NO_GPU, status=2).stderr
    assert not (tmp_path / "out").exists()
    assert "Rendering on the CPU" in command(*small, "auto", env=NO_GPU).stdout
    assert Store(tmp_path / "out").record(0) == Store(dataset).record(0)


def test_the_best_kind_of_gpu_that_works_is_chosen():
    def working(kind):
        return {"cuda": ("A", "B"), "hip": ("C",)}.get(kind, ())

    assert str(choose_device("auto", working)) == str(choose_device("gpu", working)) == "A, B (cuda)"
    assert choose_device("hip", working) == Device("hip", ("C",))
    assert choose_device("cpu", working) == Device()
    with pytest.raises(UserError, match="--device optix"):
        choose_device("optix", working)


@pytest.mark.parametrize(("preset", "samples"), [("expo", (3, 5, 20)), ("tabletop", (2, 4, 16))])
def test_tiers_scale_the_presets_samples(preset, samples):
    tiers = (load_config(preset, {"render.quality": tier}) for tier in ("draft", "standard", "high"))
    assert tuple(config.render.tier_samples for config in tiers) == samples


def test_the_high_tier_reaches_cycles_and_changes_no_label(dataset, command, tmp_path):
    assert ask_census({"render.quality": "high"}, ("cycles",)) == [(20, "HIGH", "CPU")]
    small = ["generate", *SMALL, "--images", 1, "--out", tmp_path]
    command(*small, "--quality", "high")
    assert Store(tmp_path).record(0)["annotations"] == Store(dataset).record(0)["annotations"]
    assert (tmp_path / "renders/000000.png").read_bytes() != (dataset / "renders/000000.png").read_bytes()
    assert "render.quality" in command(*small, status=2).stderr
