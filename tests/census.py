"""A Blender worker that also counts what it holds and what it does."""

import cProfile
import pstats
from collections import Counter
from contextlib import closing
from functools import partial

import psutil
from running import finding_tests

from blender_gen.catalogue import build_catalogue
from blender_gen.config import load_config
from blender_gen.pool import open_studio
from blender_gen.wheel import blender_environment
from cocoset.store import Store
from cocoset.workers.local import LocalPool
from cocoset.workers.tasks import Recipe


def ask_census(overrides, *tasks):
    config = load_config("expo", {"distort": False, **overrides})
    build = partial(Census, config, build_catalogue(config))
    with closing(LocalPool(Recipe(build, 1, 600, partial(finding_tests, blender_environment)), 1)) as pool:
        return [result for _, result in pool.run(tasks)]


class Census:
    def __init__(self, config, catalogue, _threads, scratch):
        self.studio, self.scratch = open_studio(config, catalogue, "cpu", 1, scratch), scratch

    def make(self, indices, folder):
        import bpy

        with cProfile.Profile() as profile:
            for index in indices:
                self.studio.make_image(index, Store(folder))
        calls = Counter()
        for (file, _, function), (_, count, *_) in pstats.Stats(profile).stats.items():
            calls[f"{file.rpartition('/')[2]}:{function}"] += count
        kinds = [each.identifier for each in bpy.data.bl_rna.properties if each.type == "COLLECTION"]
        return {
            "calls": calls,
            "blocks": {kind: len(getattr(bpy.data, kind)) for kind in kinds},
            "temporary": sorted(self.scratch.rglob("*")),
            "descriptors": psutil.Process().num_fds(),
            "bytes": psutil.Process().memory_info().rss,
        }

    def cycles(self):
        import bpy

        cycles = bpy.context.scene.cycles
        return cycles.samples, cycles.denoising_quality, cycles.device
