"""A user's own Python files, and the functions that they add. Naming one in a config runs nothing yet."""

import hashlib
import sys
import traceback
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field

from cocoset.errors import UserError
from cocoset.settings import PATH_ENTRY, Listed, Settings, UserPath

F = TypeVar("F", bound=Callable[..., Any])
Kind = Literal["distractor", "placement", "distortion"]

_MARK = "_cluttergen_addition"


def _read(path: Path) -> tuple[bytes, str]:
    """The source and its hash."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise UserError(f"The plugin {path} cannot be read: {error.strerror}. Name a .py file.") from None
    return source, hashlib.sha256(source).hexdigest()


class Plugin(Settings):
    path: UserPath
    """A Python file."""
    sha256: str = Field(default_factory=lambda given: _read(given["path"])[1] if "path" in given else "")
    """The hash that its contents must have. By default, the one that they have when the command starts."""


Plugins = Annotated[Listed[Annotated[Plugin, *PATH_ENTRY]], Field(exclude_if=lambda plugins: not plugins)]
"""Left out of a dump when empty, so that it is no part of the identity of what was made without any."""


@dataclass(frozen=True)
class _Addition:
    kind: Kind
    name: str
    value: Any
    code: CodeType


def offer(function: F, kind: Kind, value: Any) -> F:
    """Mark a function, so that a config which lists its file finds `value` under the function's name."""
    setattr(function, _MARK, _Addition(kind, function.__name__.lower(), value, function.__code__))
    return function


def added(plugins: Iterable[Plugin], kind: Kind, built_in: Collection[str]) -> dict[str, Any]:
    """What these files add of one kind, by name. It runs each of them once in a process."""
    found = {}
    for plugin in {plugin.sha256: plugin for plugin in plugins}.values():
        for addition in (each for each in _additions(plugin) if each.kind == kind):
            if addition.name in built_in or addition.name in found:
                raise UserError(
                    f"{_start_of(addition.code)}: there is already a {kind} named {addition.name}. Rename it."
                )
            found[addition.name] = addition.value
    return found


@contextmanager
def blaming(code: CodeType, allowed: tuple[type[Exception], ...] = ()) -> Iterator[None]:
    """Report whatever goes wrong as a mistake in that code's file."""
    try:
        yield
    except allowed:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        last = next((frame for frame in reversed(frames) if frame.filename == code.co_filename), None)
        place = f"{last.filename}, line {last.lineno}" if last else _start_of(code)
        cause = error if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
        raise UserError(f"{place}: {cause}" + (f"\n    {last.line}" if last else "")) from None


def _start_of(code: CodeType) -> str:
    return f"{code.co_filename}, line {code.co_firstlineno}"


@cache
def _additions(plugin: Plugin) -> tuple[_Addition, ...]:
    source, sha256 = _read(plugin.path)
    if sha256 != plugin.sha256:
        raise UserError(
            f"{plugin.path} has changed: its sha256 was {plugin.sha256}. Put it back, or start a new run."
        )
    try:
        code = compile(source, plugin.path, "exec")
    except (SyntaxError, ValueError) as error:
        line, cause = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
        raise UserError(f"{plugin.path}, line {line}: SyntaxError: {cause}") from None
    # Not imported: these very bytes must run, whatever the file's name and whatever is cached beside it.
    module = ModuleType(f"cluttergen_plugin_{sha256[:12]}")
    module.__file__, sys.modules[module.__name__] = str(plugin.path), module
    with blaming(code):
        exec(code, vars(module))
    marks = (getattr(value, _MARK, None) for value in vars(module).values())
    additions = {id(mark): mark for mark in marks if isinstance(mark, _Addition)}
    if not additions:
        raise UserError(
            f"{plugin.path} adds nothing. "
            "Mark a function with @distractor, @placement or @distortion(…) from cluttergen.plugins."
        )
    return tuple(additions.values())
