"""How long a user waits: for help, for a first image, and with one worker or two."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

CLUTTERGEN = [sys.executable, "-P", "-m", "cluttergen"]

_WARM_UP, _TIMED = 14, 26


def run() -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="cluttergen-bench-") as scratch:
        one, two = (_images_per_second(workers, Path(scratch, str(workers))) for workers in (1, 2))
        first = seconds_for("generate", "--size", 128, "--images", 1, "--out", Path(scratch, "first"))
    figures = {
        "help_seconds": round(seconds_for("--help"), 2),
        "first_image_seconds": round(first, 1),
        "two_workers_vs_one": round(two / one, 2),
    }
    print(figures)
    return figures


def seconds_for(*words: object, cores: int | None = None) -> float:
    allowed, start = sorted(os.sched_getaffinity(0))[:cores], time.monotonic()
    subprocess.run(
        [*CLUTTERGEN, *map(str, words)],
        stdout=subprocess.DEVNULL,
        check=True,
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    )
    return time.monotonic() - start


def _images_per_second(workers: int, out: Path) -> float:
    """Each worker has one core. The first images fill their caches, and at the last one a worker may idle."""
    words = ("generate", "--size", 384, "--images", _WARM_UP + _TIMED + 1, "--workers", workers, "--out", out)
    seconds_for(*words, cores=workers)
    written = sorted(path.stat().st_mtime for path in (out / "records").glob("*.json"))
    return _TIMED / (written[-2] - written[_WARM_UP - 1])
