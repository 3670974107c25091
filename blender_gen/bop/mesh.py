"""Models as plain coloured triangles. Blender loads them as it did to render them, in another process."""

import pickle
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from assets.model import Floats, Indices
from assets.sources import Asset
from blender_gen.wheel import blender_environment
from cocoset.errors import JobError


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
    with tempfile.TemporaryDirectory(prefix="cluttergen-") as scratch:
        answer = Path(scratch, "meshes")
        done = subprocess.run(
            [sys.executable, "-P", "-m", "blender_gen.bop.loader", answer],
            input=pickle.dumps(assets),
            capture_output=True,
            env={**blender_environment(), "TMPDIR": scratch},
        )
        if done.returncode:
            raise JobError(
                f"Blender could not load the models. {done.stderr.decode(errors='replace')[-600:]}"
            )
        result: list[Mesh] | Exception = pickle.loads(answer.read_bytes())
    if isinstance(result, Exception):
        raise result
    return result
