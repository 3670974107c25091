"""What a DATASET argument stands for."""

import os
from pathlib import Path

from cocoset.errors import UserError
from cocoset.formats.paths import visible_entries
from cocoset.formats.yolo_layout import NAME_LISTS, YAML_SUFFIXES, YoloLayout, names_files, read_layout
from cocoset.store import ANNOTATIONS, MANIFEST

_NOT_COCO = ("notes.json", "dataset_meta.json")
"""What Label Studio and CVAT put beside YOLO labels."""
_MAX_SPLIT_DEPTH = 2
"""As in images/val, or valid/images."""


def locate(source: Path) -> YoloLayout | list[Path]:
    """A YOLO dataset, or the COCO files to choose from."""
    if not source.exists():
        raise UserError(f"{source} does not exist. Name a dataset's folder, its COCO file or its data.yaml.")
    if source.is_dir():
        return _in_folder(source)
    if source.suffix.lower() in YAML_SUFFIXES or source.name.lower() in NAME_LISTS:
        return read_layout(source)
    if source.name.lower() == "obj.data":
        return _in_folder(source.parent)
    if source.suffix.lower() == ".zip":
        raise UserError(f"{source} is an archive. Unpack it, and name the folder.")
    return _yolo_split(source) if source.suffix.lower() == ".txt" else [source]


def choice_needed(folder: Path, files: list[Path]) -> UserError:
    names = ", ".join(str(path.relative_to(folder)) for path in files)
    return UserError(f"{folder} holds {names}. Name one of these, as in {files[0]}")


def _in_folder(folder: Path) -> YoloLayout | list[Path]:
    if (folder / ANNOTATIONS).exists():
        return [folder / ANNOTATIONS]
    if (folder / MANIFEST).exists():
        raise UserError(f"{folder} is unfinished. Repeat the command that was writing it.")
    entries = [*visible_entries(folder), *visible_entries(folder / "annotations")]
    coco = [path for path in entries if path.suffix.lower() == ".json" and path.name not in _NOT_COCO]
    coco = coco or sorted(folder.glob("[!.]*/_annotations.coco.json"))
    yolo = names_files(folder)
    if len(yolo) > 1 or (yolo and coco):
        raise choice_needed(folder, [*coco, *yolo])
    return read_layout(yolo[0]) if yolo else coco or _yolo_split(folder)


def _yolo_split(source: Path) -> YoloLayout:
    # Resolving would follow a linked split out of its dataset.
    place = Path(os.path.abspath(source))  # noqa: PTH100
    for folder in place.parents[:_MAX_SPLIT_DEPTH]:
        if files := names_files(folder):
            layouts = [read_layout(file) for file in files]
            if any(layout.names != layouts[0].names for layout in layouts):
                raise choice_needed(folder, files)
            return layouts[0].narrowed(place)
    raise UserError(
        f"{source} is not a dataset: there is no COCO JSON file in it, and no data.yaml, obj.names or "
        "classes.txt in it or just above. Name the folder that the labelling tool saved."
    )
