"""Following a job's images to the end, and naming those that kept failing."""

import sys
from collections.abc import Callable
from contextlib import closing

from cocoset.errors import JobError
from cocoset.progress import progress_bar
from cocoset.workers.tasks import Failure, Results, Task

MAX_FAILURES_IN_A_ROW = 10

_MAX_NAMED = 20


def follow(
    title: str, results: Results, total: int, done: int, name_of: Callable[[Task], str], seed: int
) -> JobError | None:
    """Returns the error to end with, once the images that are whole have been put to use."""
    failed: list[str] = []
    in_a_row = 0
    with closing(results), progress_bar(title, total, done) as progress:
        for task, result in results:
            if isinstance(result, Failure):
                failed.append(name_of(task))
                progress.write(f"Image {failed[-1]} (seed {seed}) failed: {result.reason}", file=sys.stderr)
                if (in_a_row := in_a_row + 1) == MAX_FAILURES_IN_A_ROW:
                    break
            else:
                in_a_row = 0
                progress.update()
    if not failed:
        return None
    names = ", ".join(failed[:_MAX_NAMED]) + (", …" if len(failed) > _MAX_NAMED else "")
    stopped = f" The run stopped after {in_a_row} in a row." if in_a_row == MAX_FAILURES_IN_A_ROW else ""
    return JobError(
        f"{len(failed)} of {total} images kept failing, with seed {seed}: {names}.{stopped} "
        "Repeat the command to try them again."
    )
