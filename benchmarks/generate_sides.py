import blenderproc as bproc  # isort: skip

# One side of the `generate` benchmark: blenderproc run generate_sides.py JSON

import json
import resource
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from benchmarks import scenes
from benchmarks.quality import squared_errors
from benchmarks.stock import RECIPE_SAMPLES, StockScript
from blender_gen.blender.studio import Studio
from blender_gen.catalogue import build_catalogue
from blender_gen.config import GenerateConfig
from cocoset.files import write_json
from cocoset.images import write_picture
from cocoset.store import Store


def ours(config: GenerateConfig, folder: Path) -> dict[str, Any]:
    """What a worker does for each image: plan, build, render, label, distort and write, on one thread."""
    studio, store = Studio(config, build_catalogue(config), 1, folder), Store(folder)
    for index in scenes.WARM_UP_INDICES:
        studio.plan(index)
    bproc.renderer.set_max_amount_of_samples(1)
    studio.make_image(scenes.WARM_UP_INDICES[0], store)
    bproc.renderer.set_max_amount_of_samples(config.render.tier_samples)
    start = time.process_time()
    for index in scenes.INDICES:
        studio.make_image(index, store)
    return {
        "cpu_seconds": round((time.process_time() - start) / len(scenes.INDICES), 2),
        "samples": config.render.tier_samples,
        "worker_peak_gb": round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9, 2),
    }


def stock(config: GenerateConfig, folder: Path, dataset: str, reference: str, psnr: float) -> dict[str, Any]:
    """The recipe as it is, and at the least cost that reaches our `psnr`."""
    errors = partial(squared_errors, dataset=Path(dataset), reference=Path(reference))
    script = StockScript(config, build_catalogue(config), folder, errors)
    recipe = script.trial(RECIPE_SAMPLES)
    equal = script.cheapest_to_reach(psnr, recipe, max(config.render.tier_samples - 1, 1))
    return {"bop_recipe": recipe._asdict(), "equal_quality": equal._asdict()}


def converged(config: GenerateConfig, folder: Path) -> dict[str, Any]:
    """The reference tiles."""
    studio = Studio(config, build_catalogue(config), 0, folder)
    studio.renderer.take_no_shortcuts()
    bproc.renderer.set_max_amount_of_samples(scenes.REFERENCE_SAMPLES)
    render = bpy.context.scene.render
    render.use_border = render.use_crop_to_border = True
    for index in scenes.INDICES:
        studio.stage.show(studio.plan(index))
        tiles = []
        for left, top in scenes.TILE_CORNERS:
            render.border_min_x, render.border_max_x = left / scenes.SIDE, (left + scenes.TILE) / scenes.SIDE
            render.border_min_y, render.border_max_y = (
                1 - (top + scenes.TILE) / scenes.SIDE,
                1 - top / scenes.SIDE,
            )
            tiles.append(studio.renderer.frame().picture)
        write_picture(folder / f"{index}.png", np.vstack(tiles))
    return {}


def main(side: str, preset: str, seed: int, tier: str, folder: str, **more: Any) -> None:
    sides: dict[str, Any] = {each.__name__: each for each in (ours, stock, converged)}
    result = sides[side](scenes.scene_config(preset, seed, tier), Path(folder), **more)
    write_json(Path(folder, "result.json"), result)


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
