"""A long run that is killed at random, against an unbroken one: ./run python -m benchmarks.soak"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import psutil

from cocoset.check import check_dataset
from cocoset.files import digest
from cocoset.store import Store

IMAGES, KILLS = 5000, 20

_SCENES = ["--size=48", "--set=targets.count=[1, 3]", "--set=distractors.count=[2, 6]", "--val-share=0.1"]
_PICTURES = ("images", "renders")
_STRETCHES = 5
_POLL_SECONDS = 0.25
_SECONDS_TO_DIE = 10


@dataclass(frozen=True)
class _Reading:
    images: int
    seconds: float
    main_bytes: int
    worker_bytes: int


def run(images: int = IMAGES, kills: int = KILLS, seed: int = 0) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="cluttergen-bench-") as scratch:
        unbroken, broken, temporary = (Path(scratch, name) for name in ("unbroken", "broken", "tmp"))
        temporary.mkdir()
        stretches = _stretches(_unbroken_run(unbroken, images, temporary), images)
        counts = _broken_run(broken, images, temporary, kills, random.Random(seed))
        with redirect_stdout(sys.stderr):
            check_dataset(broken)
        expected, found = _digests(unbroken), _digests(broken)
        different = [name for name in expected | found if expected.get(name) != found.get(name)]
        figures = {
            "images": len(Store(broken).completed()),
            **counts,
            "label_files_that_differ": sum(name.parts[0] not in _PICTURES for name in different),
            "pictures_that_differ": sum(name.parts[0] in _PICTURES for name in different),
            "temporary_files_left": len(list(temporary.iterdir())),
            "unbroken_by_fifth": stretches,
        }
    return {"soak": figures}


def _start(out: Path, images: int, temporary: Path) -> psutil.Popen:
    program = Path(sys.executable).with_name("cluttergen")
    return psutil.Popen(
        [str(program), "generate", *_SCENES, "--images", str(images), "--out", str(out)],
        stdout=subprocess.DEVNULL,
        env={**os.environ, "TMPDIR": str(temporary)},
    )


def _made(out: Path) -> int:
    """Within a file or two, and far cheaper than `Store.completed`."""
    with suppress(FileNotFoundError), os.scandir(Store(out).record_path(0).parent) as records:
        return sum(1 for _ in records)
    return 0


def _unbroken_run(out: Path, images: int, temporary: Path) -> list[_Reading]:
    main, readings = _start(out, images, temporary), []
    while main.poll() is None:
        with suppress(psutil.NoSuchProcess):
            worker = max((each.memory_info().rss for each in main.children()), default=0)
            readings.append(_Reading(_made(out), time.monotonic(), main.memory_info().rss, worker))
        time.sleep(_POLL_SECONDS)
    _expect_success(main)
    return readings


def _stretches(readings: list[_Reading], images: int) -> list[dict[str, float]]:
    stretches = []
    for low, high in pairwise(images * number / _STRETCHES for number in range(_STRETCHES + 1)):
        within = [reading for reading in readings if low < reading.images < high]
        if within and (made := within[-1].images - within[0].images):
            figures = {
                "seconds_per_image": (within[-1].seconds - within[0].seconds) / made,
                "main_gb": max(reading.main_bytes for reading in within) / 1e9,
                "worker_gb": max(reading.worker_bytes for reading in within) / 1e9,
            }
            stretches.append({name: round(value, 3) for name, value in figures.items()})
    return stretches


def _broken_run(out: Path, images: int, temporary: Path, kills: int, rng: random.Random) -> dict[str, int]:
    counts = {"main_kills": 0, "worker_kills": 0, "orphans": 0}
    main = _start(out, images, temporary)
    for number, moment in enumerate(sorted(rng.randrange(images) for _ in range(kills))):
        while main.poll() is None and not (_made(out) >= moment and main.children()):
            time.sleep(_POLL_SECONDS)
        time.sleep(rng.uniform(0, 2 * _POLL_SECONDS))
        if main.poll() is not None:
            break
        workers = main.children()
        if workers and number % 2:
            with suppress(psutil.NoSuchProcess):
                rng.choice(workers).kill()
                counts["worker_kills"] += 1
            continue
        main.kill()
        main.wait()
        counts["main_kills"] += 1
        counts["orphans"] += sum(map(_is_working, psutil.wait_procs(workers, _SECONDS_TO_DIE)[1]))
        main = _start(out, images, temporary)
    _expect_success(main)
    return counts


def _is_working(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def _expect_success(main: psutil.Popen) -> None:
    if status := main.wait():
        sys.exit(f"generate ended with status {status}.")


def _digests(folder: Path) -> dict[Path, str]:
    return {path.relative_to(folder): digest([path]) for path in folder.rglob("*") if path.is_file()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser("./run python -m benchmarks.soak")
    parser.add_argument("--images", type=int, default=IMAGES, metavar="N", help=f"default: {IMAGES}")
    parser.add_argument("--kills", type=int, default=KILLS, metavar="K", help=f"default: {KILLS}")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of the kills")
    print(json.dumps(run(**vars(parser.parse_args())), indent=2))
