"""Running tasks on every core, a few at a time, so that memory is that of one picture per worker."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import islice

import cv2

from cocoset.errors import JobError
from cocoset.store import Store
from distort.datasets.task import Task


def commit_all(tasks: Iterable[Task], total: int, store: Store, workers: int | None) -> Iterator[None]:
    """Yields once for each finished task."""
    count = min(workers or len(os.sched_getaffinity(0)), total)
    if count <= 1:
        for task in tasks:
            task.commit(store)
            yield
        return
    waiting = iter(tasks)
    running: set[Future[None]] = set()
    # A forked worker would inherit every label, and the lock on the folder.
    with ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start_worker) as pool:
        try:
            while running := running | {
                pool.submit(task.commit, store) for task in islice(waiting, 2 * count - len(running))
            }:
                finished, running = wait(running, return_when=FIRST_COMPLETED)
                for future in finished:
                    yield future.result()
        except BrokenProcessPool:
            raise JobError(
                "A worker was killed, perhaps for want of memory. Repeat the command with fewer --workers."
            ) from None


def _start_worker() -> None:
    cv2.setNumThreads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Otherwise the workers of a killed run would wait for tasks for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
