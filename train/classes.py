"""Classes match by name, whatever their ids, letter case or surrounding spaces."""

import unicodedata
from collections.abc import Iterable

from cocoset.coco import Dataset


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()


def labelled_classes(datasets: Iterable[Dataset]) -> list[str]:
    """The classes with at least one object, which leaves out the placeholders that labelling tools add."""
    names: dict[str, str] = {}
    for dataset in datasets:
        used = {
            each["category_id"]
            for sample in dataset.samples
            for each in sample.annotations
            if not each["iscrowd"]
        }
        for number, name in dataset.class_names.items():
            if number in used:
                names.setdefault(_key(name), name)
    return list(names.values())


def class_numbers(dataset: Dataset, classes: list[str]) -> dict[int, int]:
    """From the dataset's category ids to places in `classes`, for those that are there."""
    places = {_key(name): place for place, name in enumerate(classes)}
    return {
        number: places[_key(name)] for number, name in dataset.class_names.items() if _key(name) in places
    }


def strangers(dataset: Dataset, classes: list[str]) -> list[str]:
    """The dataset's labelled classes that are not in `classes`."""
    known = set(map(_key, classes))
    return [name for name in labelled_classes([dataset]) if _key(name) not in known]
