"""Sharing tasks out among this machine's cores."""

from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from threading import Event
from typing import Any

from cocoset.workers.crew import Crew
from cocoset.workers.limits import usable_cores, usable_memory
from cocoset.workers.tasks import Recipe, Results, Task
from cocoset.workers.window import as_finished


class LocalPool:
    def __init__(self, recipe: Recipe, tasks: int, workers: int | None = None) -> None:
        """With fewer workers than cores, or fewer `tasks` ahead, each worker gets several threads."""
        cores, memory = usable_cores(), usable_memory()
        self.size = max(1, min(tasks, workers or min(cores, memory // recipe.typical_bytes)))
        self._chosen = workers is not None
        self._crew = Crew(recipe, max(1, cores // self.size), memory // self.size)
        self._threads = ThreadPoolExecutor(self.size)

    def run(self, tasks: Iterable[Task], default_limit: int | None = None) -> Results:
        cancel = Event()

        def submit(task: Task) -> Future[Any]:
            return self._threads.submit(self._crew.perform, task, cancel)

        def drop(futures: list[Future[Any]]) -> None:
            cancel.set()
            wait(futures)

        width = self.size if self._chosen else min(self.size, default_limit or self.size)
        with closing(as_finished(submit, tasks, width, drop)) as finished:
            for task, future in finished:
                yield task, future.result()

    def close(self) -> None:
        self._crew.close()
        self._threads.shutdown()
