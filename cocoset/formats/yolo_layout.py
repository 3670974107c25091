"""Where a YOLO dataset keeps its class names and the pictures of each split."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from cocoset.errors import UserError
from cocoset.files import read_json
from cocoset.formats.pasted_yaml import PastedText
from cocoset.formats.paths import Finder, split_named, text_lines, visible_entries

YAML_SUFFIXES = (".yaml", ".yml")
NAME_LISTS = ("obj.names", "classes.txt")


@dataclass(frozen=True)
class YoloLayout:
    names_file: Path
    root: Path
    names: dict[int, str]
    splits: dict[str, list[Path]]
    """Each split's folders of pictures and lists of them. Empty for one that is named and is not there."""

    def narrowed(self, place: Path) -> "YoloLayout":
        """To the folder or list that the user named. Several splits inside it stay apart."""
        place = counterpart(place, self.root, "labels", "images")
        inside = {name: each for name, each in self.splits.items() if each and place in each[0].parents}
        return replace(self, splits=inside if len(inside) > 1 else {"train": [place]})


def counterpart(path: Path, root: Path, name: str, other: str) -> Path:
    """`path` with its last folder called `name` swapped for `other`, unless that folder holds the dataset."""
    for folder in (path, *path.parents):
        if folder.name.lower() == name and not root.parent.is_relative_to(folder):
            return (Finder().at(folder.parent, other) or folder.parent / other) / path.relative_to(folder)
    return path


def names_files(folder: Path) -> list[Path]:
    """The files that would make this folder a YOLO dataset, of the best kind that it has."""
    entries = [*visible_entries(folder), *folder.glob("labels/classes.txt")]
    yamls = [path for path in entries if path.suffix.lower() in YAML_SUFFIXES]
    return (
        [path for path in yamls if path.stem.lower() == "data"]
        or [path for path in yamls if b"names:" in path.read_bytes()]
        or [path for path in entries if path.name.lower() in NAME_LISTS][:1]
    )


def read_layout(names_file: Path) -> YoloLayout:
    folder = names_file.absolute().parent
    if names_file.suffix.lower() in YAML_SUFFIXES:
        return _from_yaml(names_file, folder)
    root = folder.parent if folder.name == "labels" else folder
    return YoloLayout(names_file, root, _listed_names(names_file), _splits_by_folder(root))


class _Loader(yaml.BaseLoader, PastedText):
    """Leaves every value as text, so the classes `no` and `007` keep their names."""


def _from_yaml(path: Path, folder: Path) -> YoloLayout:
    try:
        document = yaml.load(path.read_bytes(), _Loader)
    except (OSError, yaml.YAMLError) as error:
        raise UserError(f"{path} cannot be read as UTF-8 YAML: {error}") from None
    values = {key.lower(): value for key, value in document.items()} if isinstance(document, dict) else {}
    if "kpt_shape" in values:
        raise UserError(f"{path} is a pose dataset (kpt_shape). Export it with boxes or polygons.")
    finder = Finder()
    root = finder.at(folder, str(values.get("path", ""))) or folder

    def found(place: str) -> Path | None:
        # Roboflow writes ../train/images for train/images.
        inside = finder.at(root, place.removeprefix("../"))
        return inside or finder.ending([root, folder], place)

    splits = {}
    for key, value in values.items():
        places = [str(each) for each in (value if isinstance(value, list) else [value])]
        # CVAT calls a split whatever its user did.
        name = split_named(key) or (re.sub(r"\W", "_", key) if str(value).endswith(".txt") else None)
        if name and places not in ([], [""], ["null"], ["~"]):
            paths = list(filter(None, map(found, places)))
            splits[name] = paths if len(paths) == len(places) else []
    return YoloLayout(path, root, _yaml_names(path, values), splits or _splits_by_folder(root))


def _yaml_names(path: Path, values: dict[str, Any]) -> dict[int, str]:
    given = values.get("names")
    if isinstance(given, list):
        given = {str(number): name for number, name in enumerate(given)}
    if not (
        given
        and isinstance(given, dict)
        and all(number.isdecimal() and name and isinstance(name, str) for number, name in given.items())
    ):
        raise UserError(
            f"{path}: `names` must list the classes, as in `names: [cup, bowl]` or `names: {{0: cup}}`. "
            "Put a name that holds `:` or `#` in quotes."
        )
    if (count := values.get("nc") or str(len(given))) != str(len(given)):
        raise UserError(f"{path}: nc is {count}, but `names` has {len(given)}. Correct one of them.")
    return {int(number): name for number, name in given.items()}


def _listed_names(path: Path) -> dict[int, str]:
    names = [line.strip() for line in text_lines(path)]
    while names and not names[-1]:
        names.pop()
    if not names or "" in names:
        raise UserError(f"{path} must hold one class name a line, with no empty line before the last.")
    notes = path.with_name("notes.json")
    if not notes.is_file():
        return dict(enumerate(names))
    # Label Studio lets its user choose the classes' numbers, and keeps them only here.
    try:
        return dict(zip((int(each["id"]) for each in read_json(notes)["categories"]), names, strict=True))
    except (KeyError, TypeError, ValueError):
        raise UserError(f"{notes} does not number the classes in {path}. Correct it, or remove it.") from None


def _splits_by_folder(root: Path) -> dict[str, list[Path]]:
    pictures = Finder().at(root, "images") or root
    splits = {}
    for folder in filter(Path.is_dir, visible_entries(pictures)):
        if folder.match("obj_*_data"):
            word = folder.name.removeprefix("obj_").removesuffix("_data")
            splits[split_named(word) or word] = [folder]
        elif name := split_named(folder.name):
            splits[name] = [folder]
    return splits or {"train": [pictures]}
