"""The scenes of the `generate` benchmark, and the tiles on which quality is scored."""

from itertools import product

from blender_gen.config import GenerateConfig, load_config

SIDE = 1024
PRESETS = ("expo", "tabletop")
INDICES = (0, 1)
WARM_UP_INDICES = range(4, 16)
"""Planning these loads what a worker would have in memory in the middle of a run."""
REFERENCE_SAMPLES = 512

TILE = 32
TILE_CORNERS = list(product(range(SIDE // 10 - TILE // 2, SIDE, SIDE // 5), repeat=2))
"""Left and top of a 5×5 grid, which samples the whole picture at a fortieth of the cost."""


def scene_config(preset: str, seed: int, tier: str) -> GenerateConfig:
    return load_config(preset, {"size": SIDE, "seed": seed, "render.quality": tier})
