"""Hands a request to `train` in the training environment, which is usually another interpreter."""

import json
import subprocess
from typing import Any

from cluttergen.environment import train_interpreter
from cluttergen.packages import package_folder
from cocoset.errors import ChildFailed, UserError


def run_in_train_env(command: str, request: dict[str, Any]) -> None:
    """The subprocess reports its own errors."""
    with package_folder() as packages:
        python, variables = train_interpreter(packages)
        try:
            # -P keeps a user's own train.py from shadowing the package.
            process = subprocess.Popen([python, "-P", "-m", "train"], stdin=subprocess.PIPE, env=variables)
        except OSError as error:
            raise UserError(
                f"Cannot start {python}: {error.strerror}. "
                "Set CLUTTERGEN_TRAIN_PYTHON to a Python with detectron2."
            ) from None
        try:
            process.communicate(json.dumps({"command": command, **request}, default=str).encode())
            if process.returncode:
                raise ChildFailed(process.returncode)
        finally:
            process.terminate()
            process.wait()
