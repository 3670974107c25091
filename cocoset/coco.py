"""Reading any COCO dataset, ours or a labelling tool's."""

import codecs
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import ijson

from cocoset import masks
from cocoset.errors import UserError
from cocoset.samples import Sample, Spool
from cocoset.store import ANNOTATIONS, MANIFEST


@dataclass(frozen=True)
class Dataset:
    path: Path
    """The COCO file."""
    header: dict[str, Any]
    """All of that file but its images and annotations."""
    samples: Sequence[Sample]

    @property
    def class_names(self) -> dict[int, str]:
        return {category["id"]: str(category["name"]) for category in self.header["categories"]}


def read_dataset(source: Path) -> Dataset:
    """Read a COCO file, or the one in a folder, into memory."""
    dataset = spool_dataset(source)
    return replace(dataset, samples=list(dataset.samples))


def spool_dataset(source: Path) -> Dataset:
    """The same with its samples left on disk, so that memory does not grow with their number."""
    path = _coco_file(source)
    try:
        with _opened(path) as file:
            keys = [value for prefix, event, value in ijson.parse(file) if event == "map_key" and not prefix]
        header = {key: next(members(path, key)) for key in keys if key not in ("images", "annotations")}
        known = Dataset(path, header, []).class_names
        return Dataset(path, header, _samples(path, known))
    except KeyError as error:
        raise UserError(f"{path} is not a COCO dataset: it lacks the key {error} somewhere.") from None
    except (TypeError, ValueError, AttributeError, OverflowError, sqlite3.ProgrammingError) as error:
        raise UserError(f"{path} is not a COCO dataset: {error}.") from None


def members(path: Path, place: str) -> Iterator[Any]:
    """The values at one place in a JSON file, such as `images.item`, one at a time."""
    with _opened(path) as file:
        yield from ijson.items(file, place, use_float=True)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with path.open("rb") as file:
            text = codecs.EncodedFile(file, "utf-8", json.detect_encoding(file.peek(4)[:4]))
            # Offered `readinto` too, ijson would take the bytes of the file underneath.
            yield SimpleNamespace(read=text.read)
    except (OSError, UnicodeError, ijson.JSONError) as error:
        raise UserError(f"{path} cannot be read as JSON: {str(error).strip()}") from None


def _coco_file(source: Path) -> Path:
    if not source.exists():
        raise UserError(f"{source} does not exist. Name a dataset's folder or its COCO JSON file.")
    if not source.is_dir():
        return source
    if (source / ANNOTATIONS).exists():
        return source / ANNOTATIONS
    if (source / MANIFEST).exists():
        raise UserError(f"{source} is unfinished. Repeat the command that was writing it.")
    candidates = [*source.glob("[!.]*"), *source.glob("annotations/[!.]*")]
    found = sorted(path for path in candidates if path.suffix.lower() == ".json")
    if len(found) != 1:
        names = ", ".join(str(path.relative_to(source)) for path in found) or "no JSON file"
        raise UserError(f"{source} holds {names}. Name the COCO JSON file itself.")
    return found[0]


def _picture_folder(path: Path, first_name: str) -> Path:
    """Beside the COCO file, or else where COCO itself, CVAT and FiftyOne put the pictures."""
    above, split = path.absolute().parent.parent, path.stem.rpartition("_")[2]
    folders = [path.parent, path.parent / "images", path.parent / "data"]
    folders += [above / "images", above / "images" / split, above / split, above]
    return next((each for each in folders if (each / first_name.replace("\\", "/")).is_file()), path.parent)


def _samples(path: Path, class_names: dict[int, str]) -> Spool:
    first = next(members(path, "images.item"), None)
    if first is None:
        raise UserError(f"{path} lists no images.")
    folder = _picture_folder(path, first["file_name"])
    spool = Spool(folder)
    for image in members(path, "images.item"):
        image.update(width=int(image["width"]), height=int(image["height"]))
        file = Sample(folder, image, []).file()
        if file is None or not file.is_file():
            raise UserError(f"{path}: the image {image['file_name']} is missing from {folder}.")
        if spool.bare(image["id"]):
            raise UserError(f"{path}: two images have the id {image['id']!r}.")
        spool.add_image(image)
    for annotation in members(path, "annotations.item"):
        sample = spool.bare(annotation["image_id"])
        if sample is None:
            raise UserError(f"{path}: image_id {annotation['image_id']!r} is not listed under `images`.")
        if annotation["category_id"] not in class_names:
            raise UserError(f"{path}: category_id {annotation['category_id']!r} is not under `categories`.")
        _complete(annotation, sample, path)
        spool.add_annotation(annotation)
    return spool


def _complete(annotation: dict[str, Any], sample: Sample, path: Path) -> None:
    annotation["iscrowd"] = int(annotation.get("iscrowd") or 0)
    segmentation = annotation.get("segmentation")
    size = [sample.image["height"], sample.image["width"]]
    if isinstance(segmentation, dict) and segmentation["size"] != size:
        raise UserError(
            f"{path}: a mask of {sample.image['file_name']} has size {segmentation['size']}, not {size}."
        )
    if segmentation and not isinstance(segmentation, dict) and not all(map(_is_polygon, segmentation)):
        raise UserError(
            f"{path}: a segmentation of {sample.image['file_name']} is neither RLE nor a list of polygons. "
            "Write it as [[x1, y1, x2, y2, …]]."
        )
    derive = not annotation.get("bbox") or annotation.get("area") is None
    rle = sample.rle(annotation) if derive else None
    if rle and not annotation.get("bbox"):
        annotation["bbox"] = masks.box(rle)
    _, _, width, height = annotation["bbox"] = [float(value) for value in annotation["bbox"]]
    if annotation.get("area") is None:
        annotation["area"] = masks.area(rle) if rle else width * height
    elif isinstance(annotation["area"], str):
        annotation["area"] = float(annotation["area"])


def _is_polygon(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(number, int | float) for number in value)
