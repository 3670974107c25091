"""Ultralytics' YOLO layout."""

import sys
from functools import partial
from typing import Any

import numpy as np
import yaml

from cocoset import masks
from cocoset.errors import UserError
from cocoset.exports.job import Export
from cocoset.exports.outlines import Points, centre_outline
from cocoset.exports.pictures import copy_picture
from cocoset.samples import Sample


def write(export: Export) -> None:
    left_out = 0
    for split in export.splits:
        work = partial(_write_sample, export, split, export.class_numbers(split))
        left_out += sum(export.each_sample(split, work))
    places = {split: f"images/{split}" for split in export.splits}
    # Ultralytics refuses a file without these two keys.
    first = next(iter(places.values()))
    for key in ("train", "val"):
        if key not in places:
            places[key] = first
            print(f"The dataset has no {key} split, so `{key}` in data.yaml names {first}.", file=sys.stderr)
    # Without `path`, the folders are relative to this file, wherever it is moved.
    document = {**places, "nc": len(export.classes), "names": dict(enumerate(export.classes))}
    (export.out / "data.yaml").write_bytes(
        yaml.safe_dump(document, allow_unicode=True, sort_keys=False, encoding="utf-8")
    )
    if left_out:
        print(f"Crowd regions and empty masks, which YOLO cannot hold, left out: {left_out}", file=sys.stderr)


def _write_sample(export: Export, split: str, numbers: dict[Any, int], sample: Sample, stem: str) -> int:
    """Returns how many annotations got no row."""
    copy_picture(sample, export.folder("images", split), stem)
    rows = []
    for annotation in sample.annotations:
        shape = None if annotation["iscrowd"] else (_box if export.boxes else _polygon)(sample, annotation)
        if shape is not None:
            values = " ".join(f"{value:.6f}" for value in shape.ravel().tolist())
            rows.append(f"{numbers[annotation['category_id']]} {values}\n")
    (export.folder("labels", split) / f"{stem}.txt").write_text("".join(rows))
    return len(sample.annotations) - len(rows)


def _box(sample: Sample, annotation: dict[str, Any]) -> Points:
    corner, size = np.reshape(annotation["bbox"], (2, 2))
    low, high = _shares(sample, [corner, corner + size])
    return np.array([(low + high) / 2, high - low])


def _polygon(sample: Sample, annotation: dict[str, Any]) -> Points | None:
    drawn = masks.polygons(annotation.get("segmentation"))
    if len(drawn) == 1:
        return _shares(sample, drawn[0][: len(drawn[0]) // 2 * 2])
    rle = sample.rle(annotation)
    if rle is None:
        raise UserError(f"An object in {sample.file()} has a box and no mask. Export with --boxes.")
    return _shares(sample, centre_outline(rle)) if masks.area(rle) else None


def _shares(sample: Sample, points: Any) -> Points:
    size = sample.image["width"], sample.image["height"]
    return np.asarray(np.clip(np.reshape(points, (-1, 2)) / size, 0, 1))
