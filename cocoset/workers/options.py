"""Where a command's work runs. None of this is part of a dataset's identity."""

import argparse
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, replace
from typing import Self

from cocoset.errors import UserError
from cocoset.workers.tasks import Recipe, Runner

MAX_WORKERS = 1024


def add_worker_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--workers", type=int, metavar="N", help="processes (default: one per core, as memory allows)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, as in tcp://host:8786")
    add("--timeout", type=float, metavar="SECONDS", help="give up a try at one image after this long")


@dataclass(frozen=True)
class WorkerOptions:
    workers: int | None = None
    scheduler: str | None = None
    timeout: float | None = None

    def __post_init__(self) -> None:
        if self.workers is not None and not 1 <= self.workers <= MAX_WORKERS:
            raise UserError(f"--workers {self.workers}: give a number from 1 to {MAX_WORKERS}.")
        if self.timeout is not None and not self.timeout > 0:
            raise UserError(f"--timeout {self.timeout:g}: give a number of seconds above 0.")
        if self.scheduler is not None and not self.scheduler.strip():
            raise UserError("--scheduler is empty. Give an address, as in tcp://host:8786.")
        if self.scheduler and self.workers:
            raise UserError("With --scheduler, the cluster has the workers. Leave out --workers.")

    @classmethod
    def from_arguments(cls, args: argparse.Namespace) -> Self:
        return cls(args.workers, args.scheduler, args.timeout)

    def open(self, recipe: Recipe, tasks: int) -> AbstractContextManager[Runner]:
        """Workers for about that many tasks."""
        recipe = replace(recipe, timeout=self.timeout or recipe.timeout)
        if self.scheduler:
            from cocoset.workers.cluster import ClusterPool

            return closing(ClusterPool(recipe, self.scheduler))
        from cocoset.workers.local import LocalPool

        return closing(LocalPool(recipe, tasks, self.workers))
