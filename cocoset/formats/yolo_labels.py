"""Reading one split of a YOLO dataset as COCO entries."""

import hashlib
import json
import os
from collections.abc import Iterator
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from cocoset import masks
from cocoset.dataset import Dataset
from cocoset.errors import UserError
from cocoset.files import files_under
from cocoset.formats.paths import Finder, text_lines
from cocoset.formats.yolo_layout import NAME_LISTS, YoloLayout, counterpart
from cocoset.images import PICTURE_SUFFIXES, displayed_size
from cocoset.samples import Sample, Spool

_OVERSHOOT = 0.5
"""Tools let a shape reach past the picture's edge. Further out, a value is a pixel or a keypoint's flag."""


def read_yolo(layout: YoloLayout, split: str) -> Dataset:
    header = {"categories": [{"id": number, "name": name} for number, name in sorted(layout.names.items())]}
    digest = hashlib.sha256(json.dumps(header).encode())
    annotation_ids = count(1)

    def samples() -> Iterator[Sample]:
        for image_id, (picture, labels) in enumerate(_label_files(layout, _pictures(layout, split)).items()):
            width, height = displayed_size(picture)
            name = os.path.relpath(picture, layout.root)
            image = {"id": image_id, "file_name": name, "width": width, "height": height}
            annotations = [
                {"id": next(annotation_ids), "image_id": image_id, **entry}
                for entry in (_annotations(labels, layout, width, height) if labels else ())
            ]
            digest.update(json.dumps([image, annotations]).encode())
            yield Sample(layout.root, image, annotations)

    spool = Spool(layout.root, samples())
    return Dataset(layout.names_file, header, spool, digest.hexdigest())


def _pictures(layout: YoloLayout, split: str) -> list[Path]:
    if not layout.splits[split]:
        raise UserError(
            f"{layout.names_file}: what `{split}` names is not in {layout.root}. Correct that path."
        )
    pictures = []
    for place in layout.splits[split]:
        found = list(_listed(place, layout.root)) if place.is_file() else files_under(place, PICTURE_SUFFIXES)
        if not found:
            raise UserError(f"{place} holds no pictures. Export the labels with their images.")
        pictures += found
    return pictures


def _listed(listing: Path, root: Path) -> Iterator[Path]:
    finder = Finder()
    for name in filter(None, map(str.strip, text_lines(listing))):
        # CVAT starts each path with a folder `data` that its export lacks.
        picture = finder.ending([listing.parent, root], name)
        if picture is None:
            raise UserError(f"{listing}: the image {name} is missing. Export the labels with their images.")
        yield picture


def _label_files(layout: YoloLayout, pictures: list[Path]) -> dict[Path, Path | None]:
    """Under `labels` where the picture is under `images`, or else beside it."""
    finder = Finder()

    @cache
    def folders(beside: Path) -> tuple[Path, Path]:
        return counterpart(beside, layout.root, "images", "labels"), beside

    def label_file(picture: Path) -> Path | None:
        found = (finder.at(folder, f"{picture.stem}.txt") for folder in folders(picture.parent))
        return next(filter(None, found), None)

    files = {picture: label_file(picture) for picture in pictures}
    if not any(files.values()):
        # Labels that match nothing would silently turn every photo into a negative.
        for stray in files_under(folders(pictures[0].parent)[0], (".txt",)):
            if stray.name.lower() not in NAME_LISTS:
                raise UserError(
                    f"No picture has a label file, and {stray} has no picture. "
                    f"Name each as its picture is named, as in {pictures[0].stem}.txt."
                )
    return files


def _annotations(path: Path, layout: YoloLayout, width: int, height: int) -> Iterator[dict[str, Any]]:
    for line_number, line in enumerate(text_lines(path), 1):
        try:
            if words := line.split():
                yield _annotation(words, layout, width, height)
        except ValueError as error:
            raise UserError(f"{path}, line {line_number}: {error}.") from None


def _annotation(words: list[str], layout: YoloLayout, width: int, height: int) -> dict[str, Any]:
    try:
        class_number, *values = map(float, words)
    except ValueError:
        raise ValueError("write only numbers, with decimal points, and spaces between them") from None
    if len(values) < 4 or len(values) % 2:
        raise ValueError(
            f"{len(words)} numbers are neither a box (class x y width height) nor a polygon "
            "(class x1 y1 x2 y2 x3 y3 …). Export it without keypoints, scores or track ids"
        )
    if class_number not in layout.names:
        raise ValueError(f"class {words[0]} is not named in {layout.names_file}. Add it there")
    points = np.reshape(values, (-1, 2))
    if not (abs(points - 0.5) <= 0.5 + _OVERSHOOT).all():
        raise ValueError(
            "coordinates must be shares of the picture, from 0 to 1, and not pixels or keypoints"
        )
    points *= width, height
    entry: dict[str, Any] = {"category_id": int(class_number), "iscrowd": 0}
    if len(points) == 2:
        centre, size = points
        if (size < 0).any():
            raise ValueError("a box's width and height must not be negative")
        points = np.array([centre - size / 2, centre + size / 2])
    else:
        entry["segmentation"] = [points.round(3).ravel().tolist()]
    low, high = np.clip([points.min(axis=0), points.max(axis=0)], 0, (width, height))
    bbox = np.concatenate([low, high - low]).round(3).tolist()
    rle = masks.to_rle(entry.get("segmentation"), height, width)
    return entry | {"bbox": bbox, "area": masks.area(rle) if rle else bbox[2] * bbox[3]}
