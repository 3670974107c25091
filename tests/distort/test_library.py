"""`cluttergen.distortions` as its users meet it."""

import multiprocessing
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from cluttergen.distortions import Context, SceneObject, UserError, apply, replay

GREY = np.full((8, 8, 3), 128, np.uint8)
DEEP = Context(np.ones((8, 8)))
GUIDE = Path(__file__).parents[2] / "docs/distortions-library.md"


def example(word):
    [code] = [code for code in re.findall(r"```python\n(.*?)```", GUIDE.read_text(), re.S) if word in code]
    return code


def test_it_imports_no_heavy_package():
    code = "import sys, cluttergen.distortions; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"bpy", "blenderproc", "torch", "scipy", "albumentations"} & set(loaded.split())


def test_its_objects_pickle_beside_a_users_own_distort(tmp_path):
    (tmp_path / "distort.py").touch()
    code = (
        "import pickle; from cluttergen.distortions import *;"
        "config, context = pickle.loads(pickle.dumps("
        "(DistortConfig(only='fog'), Context(objects=[SceneObject.from_box('cup', [0, 0, 2, 2])]))));"
        "assert (config, context.objects[0].name) == (DistortConfig(only='fog'), 'cup')"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_forked_workers_draw_different_noise():
    context = multiprocessing.get_context("fork")
    seeds = context.SimpleQueue()
    for _ in range(2):
        worker = context.Process(target=lambda: seeds.put(apply(GREY, "noise")[1][0]["seed"]))
        worker.start()
        worker.join()
        assert worker.exitcode == 0
    assert seeds.get() != seeds.get()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: apply(GREY / 255, "noise"), "float64"),
        (lambda: apply(GREY[..., 0], "noise"), r"shape \(8, 8\)"),
        (lambda: apply(np.zeros((1, 16385, 3), np.uint8), "noise"), "limit is 16384"),
        (lambda: apply(GREY, "snow"), "use one of compression"),
        (lambda: apply(GREY, "noise", severity=6), "severity"),
        (lambda: apply(GREY, "noise", varience=0.1), "Did you mean 'variance'"),
        (lambda: apply(GREY, "smog", DEEP, visibility_m=0), "visibility_m = 0"),
        (lambda: apply(GREY, "motion_blur", length=1e9), "length"),
        (lambda: apply(GREY, "contrast", low=0.5, high=0.5), "must be above"),
        (lambda: apply(GREY, "lens_defocus", DEEP, aperture_mm=1e9), "more than the picture holds"),
        (lambda: apply(GREY, "local_defocus", DEEP, focus_object=3), "has 0 objects"),
        (lambda: apply(GREY, "fog", Context(np.ones((4, 4)))), "depth has shape"),
        (lambda: apply(GREY, "noise", Context(objects=[SceneObject("cup", np.ones((4, 4)))])), "mask of cup"),
        (lambda: Context(np.ones((4, 4), np.uint16)), "in metres"),
        (lambda: Context(scene="inside"), "use indoor"),
        (lambda: Context(K=np.zeros((3, 3))), "positive focal length"),
        (lambda: replay(GREY, [{"name": "noise"}]), "variance"),
        (lambda: replay(GREY, [{"name": "snow"}]), "'snow': use one of"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(UserError, match=message):
        call()


def test_the_guides_first_example(scene):
    image, context = scene
    names = {"image": image, "depth": context.depth, "mask": context.depth == 1.5}
    exec(example("visibility_m=40"), names)
    assert names["foggy"].mean() > image.mean()
    assert np.array_equal(names["again"], names["result"])


@pytest.mark.filterwarnings("ignore")
def test_the_guides_albumentations_transform(scene, monkeypatch):
    monkeypatch.setenv("NO_ALBUMENTATIONS_UPDATE", "1")
    image, context = scene
    names = {"image": image, "depth": context.depth}
    exec(example("albumentations"), names)
    assert names["sample"]["image"].shape == (96, 96, 3)

    # On black, only the fog shows, so it must be thickest where the cropped and flipped depth is greatest.
    depth = np.repeat(np.float32([0.01, 10]), 80)[None].repeat(120, 0)
    for _ in range(5):
        sample = names["pipeline"](image=np.zeros_like(image), depth=depth)
        assert np.array_equal(sample["image"][..., 0] > 50, sample["depth"] > 1)
