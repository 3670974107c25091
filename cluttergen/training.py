"""Runs `train` modules in the training environment, whose interpreter is not this one."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from cocoset.errors import ChildFailed, UserError

_ROOT = Path(__file__).parent.parent


def run_in_train_env(module: str, request: dict[str, Any]) -> None:
    """Run `python -P -m MODULE JSON` there. The module reports its own errors."""
    own_python = os.environ.get("CLUTTERGEN_TRAIN_PYTHON")
    # -P keeps a user's own train.py from shadowing the package.
    python = [own_python, "-P"] if own_python else [str(_ROOT / "run"), "train-python"]
    command = [*python, "-m", module, json.dumps(request, default=str)]
    try:
        process = subprocess.Popen(command, env={**os.environ, "PYTHONPATH": str(_ROOT)})
    except OSError as error:
        raise UserError(
            f"Cannot start {python[0]}: {error.strerror}. "
            "Set CLUTTERGEN_TRAIN_PYTHON to a Python with detectron2."
        ) from None
    try:
        if status := process.wait():
            raise ChildFailed(status)
    finally:
        process.terminate()
        process.wait()
