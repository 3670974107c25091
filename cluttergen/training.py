"""Hands a request to `train` in the training environment, which is usually another interpreter."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from cocoset.errors import ChildFailed, UserError

_ROOT = Path(__file__).parent.parent


def run_in_train_env(command: str, request: dict[str, Any]) -> None:
    """The subprocess reports its own errors."""
    own_python = os.environ.get("CLUTTERGEN_TRAIN_PYTHON") or (find_spec("detectron2") and sys.executable)
    # -P keeps a user's own train.py from shadowing the package.
    python = [own_python, "-P"] if own_python else [str(_ROOT / "run"), "train-python"]
    environment = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(filter(None, [str(_ROOT), os.environ.get("PYTHONPATH")])),
    }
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


RENAME_HELP = "take a dataset's class for another; with nothing after the =, for background"


def parse_renames(pairs: Iterable[str]) -> dict[str, str | None]:
    renames = {}
    for pair in pairs:
        old, equals, new = pair.partition("=")
        if not equals:
            raise UserError(f"--rename {pair}: write THEIRS=OURS.")
        renames[old] = new.strip() or None
    return renames
