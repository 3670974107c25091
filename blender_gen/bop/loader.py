"""The process that `load_meshes` starts."""

import os
import pickle
import sys
from pathlib import Path

from assets.sources import Asset
from blender_gen.bop.mesh import Mesh
from blender_gen.wheel import import_blenderproc
from cocoset.errors import UserError


def _load(assets: list[Asset], scratch: Path) -> list[Mesh] | UserError:
    try:
        import_blenderproc(["blender", "--background", "--", "loader", str(scratch)])
        from blender_gen.blender.baking import coloured_meshes

        return coloured_meshes(assets)
    except UserError as error:
        return error


if __name__ == "__main__":
    answer = Path(sys.argv[1])
    answer.write_bytes(pickle.dumps(_load(pickle.load(sys.stdin.buffer), answer.parent)))
    # The wheel can crash while Python shuts down.
    os._exit(0)
