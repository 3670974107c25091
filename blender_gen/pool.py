"""Workers that each hold a Blender, and do what `Studio` offers."""

from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any

from blender_gen.catalogue import Catalogue
from blender_gen.config import GenerateConfig
from blender_gen.wheel import blender_environment, import_blenderproc
from cocoset.workers.options import WorkerOptions
from cocoset.workers.tasks import Recipe, Runner

_BYTES_PER_WORKER = 2 * 2**30
_SECONDS_TO_LOAD = 1800
_SECONDS_PER_SAMPLE = 250e-6
"""Some fifty times what one takes, so that only a hang reaches it."""


def open_pool(
    config: GenerateConfig,
    catalogue: Catalogue,
    tasks: int,
    options: WorkerOptions | None = None,
    device: str = "cpu",
) -> AbstractContextManager[Runner]:
    """For about that many `tasks`."""
    samples = config.size[0] * config.size[1] * config.render.tier_samples
    recipe = Recipe(
        partial(open_studio, config, catalogue, device),
        _BYTES_PER_WORKER,
        round(_SECONDS_TO_LOAD + _SECONDS_PER_SAMPLE * samples),
        blender_environment,
    )
    return (options or WorkerOptions()).open(recipe, tasks)


def open_studio(
    config: GenerateConfig, catalogue: Catalogue, device: str, threads: int, scratch: Path
) -> Any:
    import_blenderproc(["blender", "--background", "--", "worker", str(scratch)])
    from blender_gen.blender.studio import Studio

    return Studio(config, catalogue, threads, scratch, device)
