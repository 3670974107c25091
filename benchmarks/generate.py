"""`generate` against a stock BlenderProc script, and its pictures against converged ones."""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks import scenes
from cocoset.files import digest, read_json
from cocoset.images import read_array, read_picture

_ROOT = Path(__file__).parent.parent
SEED = 1000


def run(seed: int = SEED) -> dict[str, Any]:
    presets: dict[str, dict[str, Any]] = {}
    all_errors = []
    for preset in scenes.PRESETS:
        with tempfile.TemporaryDirectory(prefix="cluttergen-bench-") as scratch:
            ours, stock = (run_side(side, preset, seed, Path(scratch, side)) for side in ("ours", "stock"))
            errors = squared_errors(Path(scratch, "ours"), references(preset, seed))
        all_errors += errors
        presets[preset] = {
            "cpu_seconds_per_image": round(float(np.mean(ours["cpu_seconds"])), 2),
            "stock_cpu_seconds_per_image": round(float(np.mean(stock["cpu_seconds"])), 2),
            "object_psnr": psnr(np.concatenate(errors)),
            "object_psnr_per_scene": [psnr(scene) for scene in errors],
            "worker_peak_gb": round(ours["peak_bytes"] / 1e9, 2),
        }
        print(preset, presets[preset])

    def total(key: str) -> float:
        return float(sum(figures[key] for figures in presets.values()))

    summary = {
        "generate_vs_bop_recipe": round(
            total("stock_cpu_seconds_per_image") / total("cpu_seconds_per_image"), 2
        ),
        "object_psnr": psnr(np.concatenate(all_errors)),
        "worker_peak_gb": max(figures["worker_peak_gb"] for figures in presets.values()),
    }
    print(summary)
    return {**summary, "generate_by_preset": presets}


def run_side(side: str, preset: str, seed: int, folder: Path) -> Any:
    print(f"Rendering {preset}: {side}", file=sys.stderr)
    folder.mkdir(parents=True, exist_ok=True)
    script = Path(__file__).with_name("generate_sides.py")
    command = [
        sys.executable,
        "-P",
        "-m",
        "blender_gen.wheel",
        "run",
        str(script),
        side,
        preset,
        str(seed),
        str(folder),
    ]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return read_json(folder / "result.json")


def references(preset: str, seed: int) -> Path:
    """Kept between runs, until any code or preset that shapes a scene changes."""
    patterns = (
        "assets/**/*.py",
        "blender_gen/**/*.py",
        "configs/generate/*",
        "benchmarks/scenes.py",
        "benchmarks/*_sides.py",
    )
    version = digest(sorted(path for pattern in patterns for path in _ROOT.glob(pattern)))[:12]
    folder = _ROOT / "out" / "bench" / f"{preset}-{seed}-{version}"
    if not (folder / "result.json").exists():
        run_side("reference", preset, seed, folder)
    return folder


def squared_errors(dataset: Path, reference: Path) -> list[NDArray[np.float64]]:
    """For each scene, over the tiles' pixels that show a target or a distractor."""

    def tiles(array: NDArray[Any]) -> NDArray[Any]:
        return np.vstack(
            [array[top : top + scenes.TILE, left : left + scenes.TILE] for left, top in scenes.TILE_CORNERS]
        )

    errors = []
    for index in scenes.INDICES:
        rendered = tiles(read_picture(dataset / "renders" / f"{index:06d}.png")).astype(float)
        on_object = tiles(read_array(dataset / "instances" / f"{index:06d}.png")) > 0
        errors.append((rendered - read_picture(reference / f"{index}.png"))[on_object] ** 2)
    return errors


def psnr(errors: NDArray[np.float64]) -> float:
    return round(float(10 * np.log10(255**2 / errors.mean())), 2)
