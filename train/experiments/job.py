"""The `experiment` job. Each run is a process of its own, so that none inherits another's threads."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

from cocoset.errors import ChildFailed, UserError
from cocoset.files import read_json
from cocoset.store import claim_folder
from train.config import TrainConfig
from train.experiments.config import Cell, ExperimentConfig, cells
from train.experiments.results import Row, write_results

MANIFEST = "experiment.json"
SCORES = "test_scores.json"


def run_experiment(config: ExperimentConfig, out: Path, jobs: int) -> None:
    grid = list(cells(config))
    named = [config.val, *config.tests.values(), *(path for cell in grid for path in cell.data + cell.real)]
    if missing := next((path for path in named if path and not path.exists()), None):
        raise UserError(f"{missing} does not exist. Name a dataset's folder or its file of labels.")
    # Each run guards its own settings, so a grid can gain variants, repeats and test sets.
    with claim_folder(out, MANIFEST, {}, {"config": config.model_dump(mode="json")}):
        _Launcher(config, out, jobs).run(grid)
        rows = [
            Row(cell, [read_json(out / cell.folder(repeat) / SCORES) for repeat in cell.repeats])
            for cell in grid
        ]
        print(write_results(rows, list(config.tests), out))
    print(f"The table and its plots are in {out}")


@dataclass(frozen=True)
class _Launcher:
    config: ExperimentConfig
    out: Path
    jobs: int
    stopping: Event = field(default_factory=Event)

    def run(self, grid: list[Cell]) -> None:
        # Every cell gets its first run before any gets a second.
        trials = [(cell, cell.repeats[repeat]) for repeat in range(self.config.repeats) for cell in grid]
        with ThreadPoolExecutor(self.jobs) as pool:
            try:
                started = [
                    pool.submit(self._trial, f"{number}/{len(trials)}", *trial)
                    for number, trial in enumerate(trials, 1)
                ]
                for each in started:
                    each.result()
            finally:
                self.stopping.set()

    def _trial(self, place: str, cell: Cell, repeat: TrainConfig) -> None:
        if self.stopping.is_set():
            return
        print(f"Run {place}: {cell.label}, seed {repeat.seed}", flush=True)
        request = {
            "command": "trial",
            "config": repeat.model_dump(mode="json"),
            "data": cell.data,
            "real": cell.real,
            "val": self.config.val,
            "tests": self.config.tests,
            "out": self.out / cell.folder(repeat),
            "jobs": self.jobs,
        }
        with subprocess.Popen([sys.executable, "-P", "-m", "train"], stdin=subprocess.PIPE) as process:
            assert process.stdin
            with process.stdin:
                process.stdin.write(json.dumps(request, default=str).encode())
            while process.poll() is None and not self.stopping.wait(0.2):
                pass
            interrupted = self.stopping.is_set()
            process.terminate()
        if process.returncode and not interrupted:
            self.stopping.set()
            raise ChildFailed(process.returncode)
