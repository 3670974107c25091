import blenderproc as bproc  # isort: skip

# One side of the `generate` benchmark: blenderproc run generate_sides.py SIDE PRESET SEED FOLDER

import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path

import bpy
import numpy as np

from benchmarks import scenes
from blender_gen.blender.stage import Stage
from blender_gen.blender.studio import Studio
from blender_gen.catalogue import Catalogue, build_catalogue
from blender_gen.config import GenerateConfig
from blender_gen.planning.planner import Planner
from cocoset.files import write_json
from cocoset.images import write_picture
from cocoset.store import Store


def ours(config: GenerateConfig, catalogue: Catalogue, folder: Path) -> list[float]:
    """What a worker does for each image: plan, build, render, label, distort and write, on one thread."""
    studio, store = Studio(config, catalogue, 1, folder), Store(folder)
    studio.make_image(scenes.WARM_UP_INDEX, store)
    return [_cpu_seconds(studio.make_image, index, store) for index in scenes.INDICES]


def stock(config: GenerateConfig, catalogue: Catalogue, folder: Path) -> list[float]:
    """BlenderProc's BOP recipe, with its defaults otherwise. It gets each scene ready-made, off the clock."""
    stage = Stage()
    planner = Planner(config, catalogue, stage.library.shape)
    bproc.renderer.set_render_devices(use_only_cpu=True)
    bproc.renderer.enable_depth_output(activate_antialiasing=False)
    bproc.renderer.enable_segmentation_output(
        map_by=["category_id", "instance", "name"], default_values={"category_id": 0}
    )

    def set_up(index: int) -> None:
        plan = planner.plan(index)
        stage.show(plan)
        for added, thing in zip(stage.objects, plan.objects, strict=True):
            added["category_id"] = 0 if thing.target is None else thing.target + 1
        for number, each in enumerate(bproc.object.get_all_mesh_objects(), 1):
            each.blender_obj.pass_index = number

    def render_and_write() -> None:
        data = bproc.renderer.render()
        bproc.writer.write_coco_annotations(
            str(folder),
            instance_segmaps=data["instance_segmaps"],
            instance_attribute_maps=data["instance_attribute_maps"],
            colors=data["colors"],
            color_file_format="JPEG",
        )

    bproc.renderer.set_max_amount_of_samples(1)
    set_up(scenes.WARM_UP_INDEX)
    bproc.camera.set_resolution(64, 64)
    render_and_write()
    bproc.renderer.set_max_amount_of_samples(50)
    seconds = []
    for index in scenes.INDICES:
        set_up(index)
        seconds.append(_cpu_seconds(render_and_write))
    return seconds


def reference(config: GenerateConfig, catalogue: Catalogue, folder: Path) -> list[float]:
    """Converged tiles."""
    studio = Studio(config, catalogue, 0, folder)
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
    return []


def _cpu_seconds(work: Callable[..., None], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def main(side: str, preset: str, seed: str, folder: str) -> None:
    config = scenes.scene_config(preset, int(seed))
    sides = {"ours": ours, "stock": stock, "reference": reference}
    seconds = sides[side](config, build_catalogue(config), Path(folder))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    write_json(Path(folder, "result.json"), {"cpu_seconds": seconds, "peak_bytes": peak})


if __name__ == "__main__":
    main(*sys.argv[1:])
