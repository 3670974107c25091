"""Grids of runs, and their table."""

import csv
import json

import cv2
import numpy as np
import pytest

from cocoset.errors import UserError
from train.experiments.config import cells, load_experiment
from train.experiments.results import Row, write_results

DATASETS = {"data": ["renders"], "real": ["photos"], "tests": {"a": "held out"}}


def test_the_papers_three_studies():
    sources, sizes, mixtures = (
        list(cells(load_experiment(name, DATASETS))) for name in ("sources", "sizes", "mixtures")
    )
    assert [(len(cell.data), len(cell.real)) for cell in sources] == [(1, 0), (0, 1), (1, 1)]
    assert [cell.repeats[0].max_real for cell in sizes if cell.real] == [32, 64, 128, 512, 750]
    assert {(cell.repeats[0].max_synthetic, cell.repeats[0].max_real) for cell in mixtures} > {
        (4096, 32),
        (32, 750),
    }
    for cell in sources + sizes + mixtures:
        assert [(each.seed, each.steps) for each in cell.repeats] == [(seed, 40_000) for seed in range(5)]


def test_mistakes_show_before_any_run():
    with pytest.raises(UserError, match="names no test set"):
        load_experiment("sizes", {})
    with pytest.raises(UserError, match="'real' has nothing to train on"):
        list(cells(load_experiment("sources", DATASETS | {"real": []})))
    with pytest.raises(UserError, match="Did you mean 'batch'"):
        list(cells(load_experiment("sources", DATASETS | {"grid": {"bacth": [1]}})))
    with pytest.raises(UserError, match="sets max_real, and has no such pictures"):
        list(cells(load_experiment("mixtures", DATASETS | {"real": []})))


def test_a_variants_section_adds_to_the_experiments():
    variant = {"set": {"augment": {"rotation": 5}}, "grid": {"augment.layering": [0.1]}}
    given = {"set.augment.mirror": True, "variants": {"a": variant}}
    *_, cell = cells(load_experiment("sources", DATASETS | given))
    augment = cell.repeats[0].augment
    assert (augment.mirror, augment.rotation, augment.layering) == (True, 5, 0.1)


@pytest.mark.parametrize("grid", [{}, {"batch": [1, 64]}])
def test_the_table_gives_mean_and_spread_and_names_stay_text(tmp_path, grid):
    name = r"=1|2 $\frac$"
    (tmp_path / "e.yaml").write_text(json.dumps({**DATASETS, "variants": {name: {}}, "grid": grid}))
    scores = [
        {"a": {"bbox": {"AP": ap, "AP_interval": [ap - 5, ap + 4]}, "segm": None}} for ap in (40, 44, 48)
    ]
    rows = [Row(cell, scores) for cell in cells(load_experiment(tmp_path / "e.yaml", {}))]
    line = write_results(rows, ["a"], tmp_path).splitlines()[2]
    assert line.startswith(r"| =1\|2")
    assert line.endswith("| 44.0 ± 4.0 (39.0–48.0) |")
    first = next(csv.DictReader((tmp_path / "results.csv").read_text("utf-8-sig").splitlines()))
    assert (first["run"][: len(name) + 1], first["box AP"], first["mask AP"]) == (f"'{name}", "40", "")
    assert np.ptp(cv2.imread(str(tmp_path / "results.png"))) > 200


def test_an_experiment_runs_resumes_and_grows(command, squares, tmp_path):
    for name in ("data", "near", "far"):
        squares(tmp_path / name, 2, seed=len(name))
    (config := tmp_path / "étude.yaml").write_text(
        "data: data\ntests: {near: near}\nrepeats: 2\nset: {steps: 2, crop: 64, object_size: 24, batch: 1}\n"
    )
    out = tmp_path / "out"
    command("experiment", config, "--out", out, "--set", "repeats=1")
    [weights] = out.rglob("model.pt")
    written = weights.stat().st_mtime_ns
    command("experiment", config, "--out", out, "--jobs", 2, "--set", f"tests.far={tmp_path / 'far'}")
    assert weights.stat().st_mtime_ns == written
    assert len({path.read_bytes() for path in out.rglob("model.pt")}) == 2
    rows = list(csv.DictReader((out / "results.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["seed"], row["test"]) for row in rows] == [(s, t) for s in "01" for t in ("near", "far")]
