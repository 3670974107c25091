"""The `cpu` preset's steps against stock R50-FPN's, `predict`, and memory with a large dataset."""

import itertools
import json
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from benchmarks.commands import CLUTTERGEN, seconds_for
from cocoset.files import read_json, write_json

_ROOT = Path(__file__).parent.parent
_RENDERS, _PHOTOS, _MANY = 8, 40, 50_000
_STEPS = 300
"""Enough to fill the cache of decoded pictures."""


def run() -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="cluttergen-bench-") as scratch:
        data, trained = Path(scratch, "data"), Path(scratch, "run")
        seconds_for("generate", "tabletop", "--images", _RENDERS, "--quality", "draft", "--out", data)
        rates = json.loads(
            subprocess.check_output([_ROOT / "run", "train-python", "-m", "benchmarks.steps", data])
        )
        peak = _peak_bytes("train", "--data", _repeated(data), "--set", f"steps={_STEPS}", "--out", trained)
        figures = {
            "train_step_vs_stock": round(rates["ours"] / rates["stock"], 1),
            "train_pixels_per_cpu_second": rates,
            "train_peak_gb": round(peak / 1e9, 2),
            "predict_seconds_per_photo": _predict_seconds(trained, data, Path(scratch)),
        }
    print(figures)
    return figures


def _repeated(data: Path) -> Path:
    """Labels that name the same few files as very many images."""
    coco, numbers = read_json(data / "coco_annotations.json"), itertools.count(1)
    owned = [
        [each for each in coco["annotations"] if each["image_id"] == image["id"]] for image in coco["images"]
    ]
    images = [{**coco["images"][number % _RENDERS], "id": number} for number in range(_MANY)]
    annotations = [
        {**each, "image_id": number, "id": next(numbers)}
        for number in range(_MANY)
        for each in owned[number % _RENDERS]
    ]
    write_json(data / "many.json", {**coco, "images": images, "annotations": annotations})
    return data / "many.json"


def _peak_bytes(*words: object) -> int:
    """Of all its processes together, counting shared pages once."""
    process, peak = psutil.Popen([*CLUTTERGEN, *map(str, words)]), 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_full_info().pss for each in [process, *process.children(True)]))
        time.sleep(1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, str(words[0]))
    return peak


def _predict_seconds(trained: Path, data: Path, scratch: Path) -> float:
    """Reading, detecting, masks and the overlay. Start-up, the time for one photo, is taken off."""
    photos, pictures = scratch / "photos", sorted((data / "images").iterdir())
    photos.mkdir()
    for number in range(_PHOTOS + 1):
        shutil.copy(pictures[number % _RENDERS], photos / f"{number}.jpg")
    one, many = (
        seconds_for("predict", trained, source, "--out", scratch / f"found-{source.stem}")
        for source in (photos / "0.jpg", photos)
    )
    return round((many - one) / _PHOTOS, 3)
