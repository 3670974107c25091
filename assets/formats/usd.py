"""A USD stage's unit and up axis, which Blender 4.2 does not report."""

import json
import subprocess
import sys
from pathlib import Path

from assets.units import Axis

# A process of its own, because a second copy of USD cannot share one with Blender's.
_READ = """
import json, sys
from pxr import Usd, UsdGeom
stage = Usd.Stage.Open(sys.argv[1], Usd.Stage.LoadNone)
unit = UsdGeom.GetStageMetersPerUnit(stage) if UsdGeom.StageHasAuthoredMetersPerUnit(stage) else None
print(json.dumps([unit, UsdGeom.GetStageUpAxis(stage)]))
"""


def read_conventions(path: Path) -> tuple[float | None, Axis]:
    done = subprocess.run([sys.executable, "-P", "-c", _READ, path], capture_output=True, text=True)
    if done.returncode:
        raise ValueError(done.stderr.strip().splitlines()[-1].strip())
    unit, up = json.loads(done.stdout)
    return unit, "y" if up == "Y" else "z"
