"""The training environment: the user's own, or else the one that pyproject.toml defines."""

import hashlib
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from cluttergen.packages import IS_CHECKOUT, PROJECT, python_path_with, tool_settings
from cocoset.errors import JobError, UserError
from cocoset.files import write_bytes


def train_interpreter(packages: Path) -> tuple[str, dict[str, str]]:
    """The interpreter, and the variables with which it finds our `packages`."""
    if own := os.environ.get("CLUTTERGEN_TRAIN_PYTHON") or (find_spec("detectron2") and sys.executable):
        return own, {**os.environ, "PYTHONPATH": python_path_with(packages)}
    variables = {**os.environ, "PYTHONPATH": str(packages), "PYTHONNOUSERSITE": "1"}
    # Without bytecode, torch would be compiled at every start.
    variables.pop("PYTHONDONTWRITEBYTECODE", None)
    return str(_installed_python(PROJECT if IS_CHECKOUT else cached_project())), variables


def _installed_python(project: Path) -> Path:
    python = project / ".pixi/envs/train/bin/python"
    if not python.exists():
        print(f"Installing the training environment into {project / '.pixi'}", file=sys.stderr)
    # `run` installs whatever is missing or out of date, before it starts the empty program.
    if subprocess.call(["bash", project / "run", "train-python", "-c", ""], stdin=subprocess.DEVNULL):
        raise JobError(
            f"The training environment cannot be installed into {project}. It needs a network, and pixi, "
            "conda or curl. Repeat the command, or set CLUTTERGEN_TRAIN_PYTHON to a Python with detectron2."
        )
    return python


def cached_project() -> Path:
    """A folder in the user's cache, with `run` and the part of pyproject.toml that training needs."""
    import tomli_w

    pixi = tool_settings("pixi")
    train = pixi["environments"]["train"]
    part = {
        "workspace": pixi["workspace"],
        "environments": {"train": train},
        "feature": {name: pixi["feature"][name] for name in train["features"]},
    }
    manifest = tomli_w.dumps({"project": {"name": "cluttergen-train"}, "tool": {"pixi": part}}).encode()
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
    # Named by its contents, so that two installed versions never rebuild each other's.
    folder = cache / "cluttergen" / f"train-{hashlib.sha256(manifest).hexdigest()[:12]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        write_bytes(folder / "pyproject.toml", manifest)
        write_bytes(folder / "run", (PROJECT / "run").read_bytes())
    except OSError as error:
        raise UserError(
            f"Cannot write to {folder}: {error.strerror}. Set XDG_CACHE_HOME to another folder."
        ) from None
    return folder
