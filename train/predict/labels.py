"""Detections as a COCO dataset, for a person to correct."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from cocoset import masks
from cocoset.assembly import Record, coco_writer
from cocoset.errors import UserError
from cocoset.exports.pictures import copy_picture
from cocoset.files import digest, read_json, write_json
from cocoset.images import Picture, write_picture
from cocoset.samples import Sample
from cocoset.store import ANNOTATIONS
from train.detection import Detection
from train.predict.sources import Names
from train.predict.video import Frame

_AS_WRITTEN = ".as-written.json"
_SHOWN_BY_BROWSERS = (".jpg", ".jpeg", ".png")
_TOLERANCE = 0.02
"""How far a polygon may stray from its mask, as a share of the root of the mask's area."""
_LEAST_TOLERANCE = 0.8


@dataclass(frozen=True)
class Labels:
    """The pictures lie beside the COCO file under plain names, which is how labelling tools match them."""

    folder: Path
    write: Callable[[Record], None]
    _stems: Names = field(default_factory=Names)
    _ids: Iterator[int] = field(default_factory=lambda: count(1))

    def add_picture(self, overlay: Path, source: Path, picture: Picture, found: list[Detection]) -> None:
        image = {"file_name": source.name, **_size(picture)}
        suffix = None if source.suffix.lower() in _SHOWN_BY_BROWSERS else ".png"
        file = copy_picture(Sample(source.parent, image, []), self.folder, self._name(overlay).stem, suffix)
        self._add({**image, "file_name": file.name}, found)

    def add_frame(self, overlay: Path, frame: Frame, found: list[Detection]) -> None:
        name = self._name(overlay.with_stem(f"{overlay.stem}-{frame.number:06d}"))
        write_picture(self.folder / name, frame.picture)
        self._add({"file_name": name.name, **_size(frame.picture)}, found)

    def _name(self, overlay: Path) -> Path:
        return self._stems.claim(Path("-".join(overlay.parts)).with_suffix(".jpg"))

    def _add(self, image: dict[str, Any], found: list[Detection]) -> None:
        number = next(self._ids)
        annotations = [{"image_id": number, **_annotation(each, image)} for each in found]
        self.write({"image": {"id": number, **image}, "annotations": annotations})


@contextmanager
def labels_writer(
    folder: Path, scratch: Path, classes: list[str], run: Path, min_score: float
) -> Iterator[Labels]:
    """The labels are gathered in `scratch`, and become `folder` once they are whole."""
    if not find_spec("scipy"):
        raise UserError(f"--coco needs scipy. Install it for {sys.executable}.")
    _refuse_if_corrected(folder)
    description = f"Model-labelled by cluttergen's run {run.resolve().name}, from a score of {min_score} up"
    # CVAT takes the id 0 for none.
    categories = [{"id": number, "name": name, "supercategory": ""} for number, name in enumerate(classes, 1)]
    header = {"info": {"description": description}, "licenses": [], "categories": categories}
    unfinished = scratch / folder.name
    unfinished.mkdir()
    with coco_writer(unfinished / ANNOTATIONS, header) as write:
        yield Labels(unfinished, write)
    fingerprint = _fingerprint(unfinished)
    if list(fingerprint) == [ANNOTATIONS]:
        # No picture could be read.
        return
    write_json(unfinished / _AS_WRITTEN, fingerprint)
    _refuse_if_corrected(folder)
    if folder.exists():
        folder.rename(scratch / "replaced")
    unfinished.rename(folder)


def _refuse_if_corrected(folder: Path) -> None:
    """Labels may be replaced only while every file is as it was written, and none has been added."""
    stamp = folder / _AS_WRITTEN
    if folder.exists() and not (stamp.exists() and read_json(stamp) == _fingerprint(folder)):
        raise UserError(
            f"{folder} has changed since it was written, so it may hold corrected labels. "
            "Move it away, or choose another --out."
        )


def _fingerprint(folder: Path) -> dict[str, str]:
    entries = (each for each in folder.iterdir() if each.name not in (_AS_WRITTEN, ".DS_Store"))
    return {each.name: digest([each]) if each.is_file() else "" for each in entries}


def _size(picture: Picture) -> dict[str, int]:
    return {"width": picture.shape[1], "height": picture.shape[0]}


def _annotation(found: Detection, image: dict[str, Any]) -> dict[str, Any]:
    bbox = [round(value, 2) for value in found.bbox]
    # With no outline, a person would have nothing to drag into place.
    polygons = _polygons(found.segmentation) or [masks.box_polygon(bbox)]
    rle = masks.to_rle(polygons, image["height"], image["width"])
    assert rle is not None
    return {
        "category_id": found.class_number + 1,
        "bbox": bbox,
        "area": masks.area(rle),
        "iscrowd": 0,
        "segmentation": polygons,
        "score": round(found.score, 4),
        "attributes": {"model_labelled": True},
    }


def _polygons(rle: masks.Rle | None) -> list[list[float]]:
    """With few enough corners to move by hand. The largest piece is first, as some tools take only that."""
    # It loads scipy, which plain predictions do without.
    from cocoset.exports.outlines import edge_outlines

    if not rle or not masks.area(rle):
        return []
    tolerance = max(_LEAST_TOLERANCE, _TOLERANCE * math.sqrt(masks.area(rle)))
    pieces = (
        cv2.approxPolyDP(each.astype(np.float32), tolerance, closed=True) for each in edge_outlines(rle)
    )
    return masks.polygons(
        [each.ravel().tolist() for each in sorted(pieces, key=cv2.contourArea, reverse=True)]
    )
