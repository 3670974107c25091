"""A machine's worker processes: started on demand, and replaced when they crash, hang or grow."""

import logging
from threading import Event, Lock
from typing import Any

from cocoset.workers.process import Cancelled, Crash, WorkerProcess
from cocoset.workers.tasks import Failure, Recipe, Task

TRIES = 3

_log = logging.getLogger(__name__)


class Crew:
    """Each thread that calls `perform` keeps one process busy, be it a local pool's thread or Dask's."""

    def __init__(self, recipe: Recipe, threads: int, memory_share: int) -> None:
        """`threads` and `memory_share` are those of one process."""
        self._recipe, self._threads, self._memory_share = recipe, threads, memory_share
        self._idle: list[WorkerProcess] = []
        self._lock, self._closed = Lock(), False

    def perform(self, task: Task, cancel: Event) -> Any:
        """Its result, or a Failure."""
        tries = 0
        while not cancel.is_set():
            try:
                return self._try(task, cancel)
            except Crash as crash:
                if (tries := tries + 1) == TRIES:
                    return Failure(str(crash))
                _log.warning("Trying again in a new worker. %s", str(crash).strip().splitlines()[-1])
        raise Cancelled

    def close(self) -> None:
        """Stop the idle processes now, and the busy ones as they finish."""
        with self._lock:
            self._closed = True
            while self._idle:
                self._idle.pop().stop()

    def _try(self, task: Task, cancel: Event) -> Any:
        process = self._take()
        try:
            result = process.call(task, cancel)
        except BaseException:
            process.stop()
            raise
        with self._lock:
            self._idle.append(process)
        if self._closed:
            self.close()
        return result

    def _take(self) -> WorkerProcess:
        with self._lock:
            while self._idle:
                process = self._idle.pop()
                if process.is_fit(self._memory_share):
                    return process
                process.stop()
        return WorkerProcess(self._recipe, self._threads)
