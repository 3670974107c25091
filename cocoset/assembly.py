"""Writing a COCO file from records, one at a time."""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, count, repeat
from pathlib import Path
from typing import Any

from cocoset.files import atomic

Record = Mapping[str, Any]
"""One image's COCO `image` and `annotations`."""


@contextmanager
def coco_writer(path: Path, header: Mapping[str, Any]) -> Iterator[Callable[[Record], None]]:
    """Yields the function that adds a record. Annotations without ids are numbered."""
    numbers = count(1)
    before_image, before_annotation = (chain(["\n"], repeat(",\n")) for _ in range(2))
    with (
        atomic(path) as partial,
        partial.open("w") as file,
        tempfile.TemporaryFile("w+", dir=path.parent) as annotations,
    ):

        def add(record: Record) -> None:
            file.write(next(before_image) + json.dumps(record["image"]))
            for annotation in record["annotations"]:
                annotations.write(next(before_annotation) + json.dumps({"id": next(numbers), **annotation}))

        file.write(json.dumps(header)[:-1] + ',\n"images": [')
        yield add
        file.write('],\n"annotations": [')
        annotations.seek(0)
        shutil.copyfileobj(annotations, file)
        file.write("]}\n")
