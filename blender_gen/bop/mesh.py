"""Models as plain coloured triangles. A worker loads them with Blender, as one did to render them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from assets.model import Floats, Indices
from assets.sources import Asset
from blender_gen.wheel import blender_environment, import_blenderproc
from cocoset.errors import JobError
from cocoset.workers.options import WorkerOptions
from cocoset.workers.tasks import Failure, Recipe


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Floats
    """In the model file's own coordinates."""
    faces: Indices
    colours: Floats
    """Of each vertex, in sRGB."""
    digest: str
    """Of the model and every file that it names."""


def load_meshes(assets: list[Asset]) -> list[Mesh]:
    recipe = Recipe(_open_baker, typical_bytes=2**30, timeout=1800, environment=blender_environment)
    meshes = {}
    with WorkerOptions(workers=1).open(recipe, len(assets)) as runner:
        for (_, asset), result in runner.run(("coloured", asset) for asset in assets):
            if isinstance(result, Failure):
                raise JobError(
                    f"{getattr(asset.source, 'path', 'A marker')} cannot be loaded. {result.reason}"
                )
            meshes[asset] = result
    return [meshes[asset] for asset in assets]


def _open_baker(threads: int, scratch: Path) -> Any:
    import_blenderproc(["blender", "--background", "--", "baker", str(scratch)])
    from blender_gen.blender.baking import Baker

    return Baker()
