"""One worker process, watched from outside."""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import ExitStack
from multiprocessing.connection import Pipe
from threading import Event
from typing import Any

import psutil

from cocoset.workers import serve
from cocoset.workers.limits import usable_memory
from cocoset.workers.scratch import scratch_folder
from cocoset.workers.tasks import Recipe, Task

STALL_SECONDS = 60
"""A worker that uses no processor time for this long has hung."""
MAX_GROWTH_BYTES = 3 * 2**30

_TICK_SECONDS = 0.2
# The workers already fill the cores, so their libraries get no threads of their own.
_SINGLE_THREADED = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")


class Crash(Exception):
    """The task failed in a way that a fresh process may not repeat."""


class Cancelled(Exception):
    """Nobody wants the result any more."""


class WorkerProcess:
    """It dies with the thread that starts it, so start it from one that lasts."""

    def __init__(self, recipe: Recipe, threads: int) -> None:
        self._timeout, self._runaway_bytes = recipe.timeout, 0.9 * usable_memory()
        self._first_bytes = 0
        with ExitStack() as stack:
            scratch = stack.enter_context(scratch_folder())
            (scratch / serve.BUILD_FILE).write_bytes(pickle.dumps(recipe.build))
            self._log = scratch / "log"
            self._connection, theirs = Pipe()
            stack.callback(self._connection.close)
            arguments = map(str, (os.getpid(), theirs.fileno(), threads, scratch))
            with theirs, self._log.open("ab") as log:
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", serve.__name__, *arguments],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=log,
                    pass_fds=[theirs.fileno()],
                    env={**recipe.environment(), **_SINGLE_THREADED, "TMPDIR": str(scratch)},
                    process_group=0,
                )
            stack.callback(self._process.wait)
            stack.callback(self._process.kill)
            self._usage = psutil.Process(self._process.pid)
            self._resources = stack.pop_all()

    def call(self, task: Task, cancel: Event) -> Any:
        try:
            self._connection.send(task)
            self._watch(cancel)
            result, error = self._connection.recv()
        except (EOFError, OSError, psutil.NoSuchProcess):
            raise Crash(self._last_words()) from None
        if error is not None:
            raise error if isinstance(error, Exception) else Crash(error)
        os.truncate(self._log, 0)
        return result

    def is_fit(self, memory_share: int) -> bool:
        """Whether it is alive, within its share of memory, and has not grown far past its first task."""
        if self._process.poll() is not None:
            return False
        held = self._usage.memory_info().rss
        self._first_bytes = self._first_bytes or held
        return held <= min(memory_share, self._first_bytes + MAX_GROWTH_BYTES)

    def stop(self) -> None:
        self._resources.close()

    def _watch(self, cancel: Event) -> None:
        # Ticks, not the clock: a job that was suspended for a night has not hung.
        waited = last_progress = used = 0.0
        while not self._connection.poll(_TICK_SECONDS):
            if cancel.is_set():
                raise Cancelled
            waited += _TICK_SECONDS
            if (now_used := sum(self._usage.cpu_times()[:2])) > used:
                used, last_progress = now_used, waited
            if waited - last_progress > STALL_SECONDS:
                raise Crash(f"The worker did nothing for {STALL_SECONDS} s.")
            if waited > self._timeout:
                raise Crash(f"The worker took over {self._timeout:g} s. Raise --timeout if it needs more.")
            if (held := self._usage.memory_info().rss) > self._runaway_bytes:
                raise Crash(f"The worker took {held / 1e9:.1f} GB, which is nearly all the memory.")

    def _last_words(self) -> str:
        self._process.kill()
        status = self._process.wait()
        cause = signal.strsignal(-status) if status < 0 else f"status {status}"
        return f"{self._log.read_text(errors='replace')[-600:]}\nThe worker stopped ({cause}).".strip()
