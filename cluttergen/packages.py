"""Where our packages lie. Their names are common ones, so a user's `train.py` must not be taken for ours."""

import os
import sys
import tomllib
from collections.abc import Container, Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from cocoset.workers.scratch import scratch_folder

ROOT = Path(__file__).resolve().parent.parent
"""The checkout, or site-packages."""
_SHIPPED = ROOT / "cluttergen" / "shipped"
IS_CHECKOUT = not _SHIPPED.is_dir()
PROJECT = ROOT if IS_CHECKOUT else _SHIPPED
"""Holds pyproject.toml and `run`."""

_SET_ASIDE: dict[str, ModuleType] = {}
"""Our modules whose names are the user's, so that the next borrower gets the same classes."""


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
def borrowed_names() -> Iterator[None]:
    """For imports in the user's own process: within it, a name that their module shares with ours is ours."""
    shared = {spec.name: spec for spec in map(_our_spec, ("assets", "distort")) if _is_taken(spec)}
    theirs = _unload(shared)
    sys.modules.update({name: module_from_spec(spec) for name, spec in shared.items()} | _SET_ASIDE)
    try:
        yield
    finally:
        _SET_ASIDE.update(_unload(shared))
        sys.modules.update(theirs)


def _our_spec(name: str) -> ModuleSpec:
    spec = PathFinder.find_spec(name, [str(ROOT)])
    assert spec
    return spec


def _is_taken(ours: ModuleSpec) -> bool:
    first = find_spec(ours.name)
    return not (first and first.origin and Path(first.origin).samefile(str(ours.origin)))


def _unload(packages: Container[str]) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in packages}
