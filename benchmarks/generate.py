"""`generate` against a stock BlenderProc script, and its pictures against converged ones."""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks import scenes
from benchmarks.quality import Errors, psnr, squared_errors
from cocoset.files import digest, read_json
from cocoset.images import read_picture

_ROOT = Path(__file__).parent.parent
_TIERS = ("high", "standard", "draft")
SEED = 1000


def run(seed: int = SEED) -> dict[str, Any]:
    presets: dict[str, dict[str, Any]] = defaultdict(dict)
    errors: dict[str, list[Errors]] = defaultdict(list)
    for preset in scenes.PRESETS:
        reference, figures = references(preset, seed), presets[preset]
        with tempfile.TemporaryDirectory(prefix="cluttergen-bench-") as scratch:
            # Two at a time, so that both sides work on a busy machine.
            with ThreadPoolExecutor(2) as pool:
                sides = {t: pool.submit(run_side, "ours", preset, seed, Path(scratch, t), t) for t in _TIERS}
            for tier, side in sides.items():
                errors[tier] += (own := errors_of(Path(scratch, tier), reference))
                figures[tier] = {**side.result(), "object_psnr": psnr(own)}
            figures |= run_side(
                "stock",
                preset,
                seed,
                Path(scratch, "stock"),
                dataset=Path(scratch, "standard"),
                reference=reference,
                psnr=figures["standard"]["object_psnr"],
            )
        print(preset, figures, flush=True)

    def over_ours(side: str) -> float:
        theirs, ours = (
            sum(each[key]["cpu_seconds"] for each in presets.values()) for key in (side, "standard")
        )
        return round(float(theirs / ours), 2)

    summary = {
        "generate_vs_bop_recipe": over_ours("bop_recipe"),
        "generate_vs_equal_quality": over_ours("equal_quality"),
        "object_psnr": psnr(errors["standard"]),
        "object_psnr_by_tier": {tier: psnr(each) for tier, each in errors.items()},
    }
    print(summary)
    return {**summary, "generate_by_preset": presets}


def run_side(side: str, preset: str, seed: int, folder: Path, tier: str = "standard", **more: Any) -> Any:
    print(f"Rendering {preset}: {tier if side == 'ours' else side}", file=sys.stderr)
    folder.mkdir(parents=True, exist_ok=True)
    request = {"side": side, "preset": preset, "seed": seed, "tier": tier, "folder": folder, **more}
    script = Path(__file__).with_name("generate_sides.py")
    command = [sys.executable, "-P", "-m", "blender_gen.wheel", "run", str(script)]
    subprocess.run([*command, json.dumps(request, default=str)], stdout=subprocess.DEVNULL, check=True)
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
        run_side("converged", preset, seed, folder)
    return folder


def errors_of(dataset: Path, reference: Path) -> list[Errors]:
    pictures = {index: read_picture(dataset / "renders" / f"{index:06d}.png") for index in scenes.INDICES}
    return [squared_errors(picture, index, dataset, reference) for index, picture in pictures.items()]
