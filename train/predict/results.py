"""predictions.json, written one picture at a time."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from cocoset.files import atomic
from train.detection import Detection

PREDICTIONS = "predictions.json"

AddResult = Callable[[dict[str, Any], list[Detection]], None]
"""Takes the keys that say which picture it is, and what was found in it."""


@contextmanager
def results_writer(path: Path, classes: list[str]) -> Iterator[AddResult]:
    separators = chain(["\n"], repeat(",\n"))
    with atomic(path) as partial, partial.open("w") as file:

        def add(where: dict[str, Any], found: list[Detection]) -> None:
            objects = [
                {
                    "class": classes[each.class_number],
                    "score": each.score,
                    "bbox": each.bbox,
                    "segmentation": each.segmentation,
                }
                for each in found
            ]
            file.write(next(separators) + json.dumps({**where, "objects": objects}, allow_nan=False))

        file.write("[")
        yield add
        file.write("\n]\n")
