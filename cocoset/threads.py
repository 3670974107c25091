"""Work on many pictures at once. Threads suffice, as the decoders release the interpreter."""

from collections import deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

from cocoset.progress import progress_bar
from cocoset.workers.limits import usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")

_QUEUED_PER_THREAD = 4


def in_threads(
    title: str, work: Callable[[Item], Result], items: Collection[Item], most_threads: int | None = None
) -> Iterator[Result]:
    """The results in order, under a progress bar. Only a few items are held at a time."""
    cores = usable_cores()
    threads = min(cores, most_threads or cores)
    with ThreadPoolExecutor(threads) as pool, progress_bar(title, len(items), leave=False) as bar:
        futures = (pool.submit(work, item) for item in items)
        queued = deque(islice(futures, _QUEUED_PER_THREAD * threads))
        while queued:
            yield queued.popleft().result()
            queued.extend(islice(futures, 1))
            bar.update()
