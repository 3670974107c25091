"""A USD stage's unit, up axis and layers, which Blender 4.2 does not report."""

import json
import subprocess
import sys
from pathlib import Path

from assets.units import Axis
from cocoset.errors import UserError

# A process of its own, because a second copy of USD cannot share one with Blender's.
_READ = """
import json, sys
from pxr import Usd, UsdGeom, UsdUtils
stage = Usd.Stage.Open(sys.argv[1], Usd.Stage.LoadNone)
unit = UsdGeom.GetStageMetersPerUnit(stage) if UsdGeom.StageHasAuthoredMetersPerUnit(stage) else None
layers, _, missing = UsdUtils.ComputeAllDependencies(sys.argv[1])
print(json.dumps([unit, UsdGeom.GetStageUpAxis(stage), sorted(layer.realPath for layer in layers), missing]))
"""


def read_conventions(path: Path) -> tuple[float | None, Axis, list[Path]]:
    """Metres per unit, the up axis, and the files of its layers."""
    done = subprocess.run([sys.executable, "-P", "-c", _READ, path], capture_output=True, text=True)
    if done.returncode:
        raise ValueError(done.stderr.strip().splitlines()[-1].strip())
    unit, up, layers, missing = json.loads(done.stdout)
    for name in missing:
        if Path(name).suffix.lower().startswith(".usd"):
            raise UserError(f"{path} refers to {name}, which is missing. Put it there.")
    return unit, "y" if up == "Y" else "z", [Path(layer) for layer in layers if Path(layer).is_file()]
