"""What workers are asked to do, and what comes back."""

import os
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

Task = tuple[Any, ...]
"""The name of a method of the object that `Recipe.build` makes, then its arguments."""

Results = Generator[tuple[Task, Any], None, None]


@dataclass(frozen=True)
class Failure:
    """Stands in for the result of a task that kept failing."""

    reason: str


def _inherited() -> dict[str, str]:
    return dict(os.environ)


@dataclass(frozen=True)
class Recipe:
    """How to start a worker on any machine, so its functions must be picklable."""

    build: Callable[[int, Path], Any]
    """Runs in the worker, given its number of threads and a scratch folder."""
    typical_bytes: int
    timeout: float
    """Seconds for one task."""
    environment: Callable[[], dict[str, str]] = _inherited


class Runner(Protocol):
    def run(self, tasks: Iterable[Task], default_limit: int | None = None) -> Results:
        """Each task with its result, in any order. Closing the generator drops the unfinished ones.

        At most `default_limit` run at once, unless the user has chosen the number of workers.
        """
