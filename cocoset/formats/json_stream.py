"""JSON files too large to hold."""

import codecs
import json
from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import ijson

from cocoset.errors import UserError


def members(path: Path, place: str) -> Iterator[Any]:
    """The values at one place in a JSON file, such as `images.item`, one at a time."""
    with _opened(path) as file:
        yield from ijson.items(file, place, use_float=True)


def top_level(path: Path, lists: Container[str]) -> Iterator[tuple[str, Any]]:
    """Each key with its value, in one pass. The keys in `lists` come once for each of their items."""
    with _opened(path) as file:
        events = ijson.parse(file, use_float=True)
        for prefix, event, key in events:
            if prefix or event != "map_key":
                continue
            if key not in lists:
                yield key, next(ijson.items(events, key))
            elif (opening := next(events)[1]) == "start_array":
                inside = iter(events.__next__, (key, "end_array", None))
                yield from ((key, item) for item in ijson.items(inside, f"{key}.item"))
            elif opening != "null":
                raise UserError(f"{path}: `{key}` must be a list.")


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with path.open("rb") as file:
            text = codecs.EncodedFile(file, "utf-8", json.detect_encoding(file.peek(4)[:4]))
            # Offered `readinto` too, ijson would take the bytes of the file underneath.
            yield SimpleNamespace(read=text.read)
    except (OSError, UnicodeError, ijson.JSONError) as error:
        raise UserError(f"{path} cannot be read as UTF-8 JSON: {str(error).strip()}") from None
