"""Hands a request to `train` in the training environment, whose interpreter is not this one."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from cocoset.errors import ChildFailed, UserError

_ROOT = Path(__file__).parent.parent


def run_in_train_env(command: str, request: dict[str, Any]) -> None:
    """The subprocess reports its own errors."""
    own_python = os.environ.get("CLUTTERGEN_TRAIN_PYTHON")
    # -P keeps a user's own train.py from shadowing the package.
    python = [own_python, "-P"] if own_python else [str(_ROOT / "run"), "train-python"]
    environment = {**os.environ, "PYTHONPATH": str(_ROOT)}
    try:
        process = subprocess.Popen([*python, "-m", "train"], stdin=subprocess.PIPE, env=environment)
    except OSError as error:
        raise UserError(
            f"Cannot start {python[0]}: {error.strerror}. "
            "Set CLUTTERGEN_TRAIN_PYTHON to a Python with detectron2."
        ) from None
    try:
        process.communicate(json.dumps({"command": command, **request}, default=str).encode())
        if process.returncode:
            raise ChildFailed(process.returncode)
    finally:
        process.terminate()
        process.wait()
