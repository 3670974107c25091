"""Work on many pictures at once, in which a damaged file costs only itself."""

from collections.abc import Callable, Collection

from cocoset.errors import UserError
from cocoset.threads import Item, Result, in_threads

_MAX_THREADS = 4
"""Each holds a whole photo."""


def open_each(
    title: str, work: Callable[[Item], Result], items: Collection[Item], problems: list[str]
) -> list[Result]:
    """The results in order, less those whose files cannot be read, which are told of in `problems`."""

    def attempt(item: Item) -> Result | UserError:
        try:
            return work(item)
        except UserError as error:
            # Its traceback would keep the picture in memory.
            return UserError(str(error))

    outcomes = list(in_threads(title, attempt, items, _MAX_THREADS))
    problems += [str(each) for each in outcomes if isinstance(each, UserError)]
    return [each for each in outcomes if not isinstance(each, UserError)]
