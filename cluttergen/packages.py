"""Where our packages lie. Their names are common ones, so a user's `train.py` must not be taken for ours."""

import os
import sys
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any

from cocoset.workers.scratch import scratch_folder

ROOT = Path(__file__).resolve().parent.parent
"""The checkout, or site-packages."""
_SHIPPED = ROOT / "cluttergen" / "shipped"
IS_CHECKOUT = not _SHIPPED.is_dir()
PROJECT = ROOT if IS_CHECKOUT else _SHIPPED
"""Holds pyproject.toml and `run`."""


def tool_settings(tool: str) -> Any:
    """Its section of pyproject.toml."""
    return tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["tool"][tool]


@contextmanager
def package_folder() -> Iterator[Path]:
    """Holds our packages and no others, so it can come first on any interpreter's path."""
    if IS_CHECKOUT:
        yield ROOT
        return
    with scratch_folder() as folder:
        for name in tool_settings("hatch")["build"]["targets"]["wheel"]["packages"]:
            (folder / name).symlink_to(ROOT / name)
        yield folder


def python_path_with(folder: Path) -> str:
    """A PYTHONPATH that starts with it."""
    return os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))


@contextmanager
def lent_name(name: str) -> Iterator[None]:
    """Within it, `name` is our package. Afterwards a user's module of that name is theirs again."""
    ours, usual = PathFinder.find_spec(name, [str(ROOT)]), find_spec(name)
    assert ours and ours.origin
    if usual and usual.origin and Path(usual.origin).samefile(ours.origin):
        yield
        return
    theirs = {key: sys.modules.pop(key) for key in list(sys.modules) if key.partition(".")[0] == name}
    sys.modules[name] = module_from_spec(ours)
    try:
        yield
    finally:
        for key in [key for key in sys.modules if key.partition(".")[0] == name]:
            del sys.modules[key]
        sys.modules.update(theirs)
