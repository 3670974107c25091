"""Work on many pictures at once, in which a damaged file costs only itself."""

from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from cocoset.errors import UserError
from cocoset.progress import progress_bar
from cocoset.workers.limits import usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_THREADS = 4
"""Each holds a whole photo."""


def open_each(
    title: str, work: Callable[[Item], Result], items: Collection[Item], problems: list[str]
) -> list[Result]:
    """The results in order, less those whose files cannot be read, which are told of in `problems`."""
    results, pool = [], ThreadPoolExecutor(min(usable_cores(), _MAX_THREADS))
    try:
        with progress_bar(title, len(items), leave=False) as bar:
            for future in [pool.submit(work, item) for item in items]:
                try:
                    results.append(future.result())
                except UserError as error:
                    problems.append(str(error))
                bar.update()
    finally:
        pool.shutdown(cancel_futures=True)
    return results
