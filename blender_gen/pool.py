"""Persistent Blender processes that share out a list of tasks."""

import os
import signal
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path
from typing import Any, Protocol, Self

from blender_gen.catalogue import Catalogue
from blender_gen.config import GenerateConfig
from blender_gen.wheel import blender_environment

Task = tuple[Any, ...]
"""The name of a Studio method, then its arguments."""

_TRIES = 2
_BYTES_PER_WORKER = 2 * 2**30


@dataclass(frozen=True)
class Failure:
    """Stands in for the result of a task that kept failing."""

    reason: str


class Runner(Protocol):
    def run(self, tasks: Iterable[Task]) -> Iterator[tuple[Task, Any]]:
        """Each task with its result, in any order."""


class Pool:
    """Workers start when there is work for them. One that crashes is replaced, and its task tried again."""

    def __init__(
        self, config: GenerateConfig, catalogue: Catalogue, tasks: int, workers: int | None = None
    ) -> None:
        """With fewer `tasks` ahead than cores, each worker gets several threads."""
        cores = len(os.sched_getaffinity(0))
        memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        self.size = min(workers or max(1, min(cores, memory // _BYTES_PER_WORKER)), tasks)
        self._setup = (config, catalogue, max(1, cores // self.size))
        self._idle: list[_Worker] = []
        self._busy: dict[Any, tuple[_Worker, Task, int]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in [*self._idle, *(worker for worker, _, _ in self._busy.values())]:
            worker.stop()

    def run(self, tasks: Iterable[Task]) -> Iterator[tuple[Task, Any]]:
        waiting = deque((task, 1) for task in tasks)
        while waiting or self._busy:
            while waiting and len(self._busy) < self.size:
                worker = self._idle.pop() if self._idle else _Worker(self._setup)
                task, attempt = waiting.popleft()
                self._busy[worker.connection] = worker, task, attempt
                worker.send(task)
            for connection in wait(list(self._busy)):
                worker, task, attempt = self._busy.pop(connection)
                result, error = worker.receive()
                if error is None:
                    self._idle.append(worker)
                    yield task, result
                    continue
                worker.stop()
                if isinstance(error, Exception):
                    raise error
                if attempt < _TRIES:
                    waiting.appendleft((task, attempt + 1))
                else:
                    yield task, Failure(error)


class _Worker:
    def __init__(self, setup: tuple[Any, ...]) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="cluttergen-")
        self._log = Path(self._scratch.name, "log")
        self.connection: Connection
        self.connection, theirs = Pipe()
        # The workers already fill the cores, so their libraries get no threads of their own.
        single = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
        with theirs, self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "blender_gen.worker", str(theirs.fileno()), self._scratch.name],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                pass_fds=[theirs.fileno()],
                env={**blender_environment(), **single, "TMPDIR": self._scratch.name},
                process_group=0,
            )
        self.send((*setup, Path(self._scratch.name)))

    def send(self, message: Task) -> None:
        try:
            self.connection.send(message)
        except ConnectionError:
            # It has died, which `receive` will report.
            return

    def receive(self) -> tuple[Any, Exception | str | None]:
        """A result, or else an error to pass on or the reason for a crash."""
        try:
            result, error = self.connection.recv()
        except (EOFError, ConnectionError):
            status = self._process.wait()
            cause = signal.strsignal(-status) if status < 0 else f"status {status}"
            return None, f"Blender stopped ({cause}). {self._log.read_text(errors='replace')[-600:]}".strip()
        return result, error

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self.connection.close()
        self._scratch.cleanup()
