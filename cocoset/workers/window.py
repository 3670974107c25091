"""Keeping a few futures in flight, so that memory does not grow with the number of tasks."""

from collections.abc import Callable, Generator, Iterable
from itertools import islice
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")


def as_finished(
    submit: Callable[[T], Any], items: Iterable[T], width: int, drop: Callable[[list[Any]], object]
) -> Generator[tuple[T, Any], None, None]:
    """Each item with its finished future, the standard library's or Dask's. `drop` gets those left over."""
    waiting = iter(items)
    running: dict[Any, T] = {}
    finished: SimpleQueue[Any] = SimpleQueue()
    try:
        while True:
            for item in islice(waiting, width - len(running)):
                future = submit(item)
                running[future] = item
                future.add_done_callback(finished.put)
            if not running:
                return
            future = finished.get()
            yield running.pop(future), future
    finally:
        drop(list(running))
