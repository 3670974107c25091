"""Which of a dataset's categories is which of a model's classes. They match by name, whatever their ids."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cocoset.coco import Dataset, spool_dataset
from cocoset.dataset import name_key
from cocoset.errors import UserError

Renames = Mapping[str, str | None]
"""From a dataset's name for a class to the model's. None makes its objects background."""


@dataclass(frozen=True)
class Labelled:
    """A dataset, and the names under which its categories are trained or scored."""

    dataset: Dataset
    names: dict[int, str]

    @cached_property
    def classes(self) -> list[str]:
        """Those with at least one object, which leaves out the placeholders that labelling tools add."""
        used = {
            each["category_id"]
            for sample in self.dataset.samples
            for each in sample.annotations
            if not each["iscrowd"]
        }
        return _distinct(name for number, name in self.names.items() if number in used)

    def numbers(self, classes: list[str]) -> dict[int, int]:
        """From the dataset's category ids to places in `classes`, for those that are there."""
        places = {name_key(name): place for place, name in enumerate(classes)}
        keys = {number: name_key(name) for number, name in self.names.items()}
        return {number: places[key] for number, key in keys.items() if key in places}

    def strangers(self, classes: list[str]) -> list[str]:
        """Its classes that are not among these."""
        known = set(map(name_key, classes))
        return [name for name in self.classes if name_key(name) not in known]


def open_labelled(source: Path, renames: Renames, split: str = "train") -> Labelled:
    dataset, wanted = spool_dataset(source, split), {name_key(old): new for old, new in renames.items()}
    names = {number: wanted.get(name_key(name), name) for number, name in dataset.class_names.items()}
    return Labelled(dataset, {number: name for number, name in names.items() if name})


def all_classes(sets: Iterable[Labelled]) -> list[str]:
    return _distinct(name for each in sets for name in each.classes)


def check_renames(renames: Renames, sets: Iterable[Labelled]) -> None:
    names = _distinct(name for each in sets for name in each.dataset.class_names.values())
    for old in renames:
        if name_key(old) not in map(name_key, names):
            raise UserError(f"rename: no class is named '{old}'. The classes are {', '.join(names)}.")


def _distinct(names: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(name_key(name), name)
    return list(first.values())
