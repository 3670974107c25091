"""A picture and its masks in memory, no larger than training needs them."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from cocoset import masks
from cocoset.images import Picture, read_array
from cocoset.samples import Sample
from train.examples.example import IGNORED, Bitmap
from train.examples.pool import Source


@dataclass(frozen=True)
class CutOut:
    class_number: int
    origin: tuple[int, int]
    coverage: Bitmap
    """Of each pixel in its box, from 0 to 255."""
    has_mask: bool
    visible_fraction: float
    colour: NDArray[np.float64]


@dataclass(frozen=True)
class Decoded:
    sample: Sample
    picture: Picture
    objects: list[CutOut]
    distractors: NDArray[np.uint8] | None
    """A number for each unlabelled object of a render, and 0 elsewhere."""

    @property
    def nbytes(self) -> int:
        # Python's own objects take about 2 kB for each annotation.
        objects = sum(each.coverage.nbytes + 2000 for each in self.objects)
        return self.picture.nbytes + objects + (0 if self.distractors is None else self.distractors.nbytes)

    def depth(self) -> NDArray[np.float32] | None:
        """Only our own datasets' is used: it is float32, and has the picture's size."""
        file = self.sample.file("depth_file") if "render_file" in self.sample.image else None
        return (
            _resized(read_array(file), self.picture.shape[1::-1], cv2.INTER_NEAREST_EXACT) if file else None
        )


def decode(source: Source, largest_side: float) -> Decoded:
    sample = source.sample
    width, height = sample.image["width"], sample.image["height"]
    zoom = largest_side / np.sqrt(width * height)
    size = (max(1, round(width * zoom)), max(1, round(height * zoom))) if zoom < 0.85 else (width, height)
    picture = _resized(sample.picture(undistorted=True), size, cv2.INTER_AREA)
    objects = []
    for annotation in sample.annotations:
        if annotation["category_id"] not in source.class_numbers:
            continue
        rle = sample.rle(annotation)
        outline = rle or sample.rle({"segmentation": [masks.box_polygon(annotation["bbox"])]})
        assert outline is not None
        # Masks decode column by column, so working on the transpose spares a copy.
        whole = _resized(masks.decode(outline).T.view(np.uint8) * np.uint8(255), size[::-1], cv2.INTER_AREA)
        top, left, rows, columns = cv2.boundingRect(whole)
        if rows:
            coverage = whole[left : left + columns, top : top + rows].T.copy()
            colour = np.array(cv2.mean(picture[top : top + rows, left : left + columns], coverage)[:3])
            number = IGNORED if annotation["iscrowd"] else source.class_numbers[annotation["category_id"]]
            visible = annotation.get("visible_fraction") or 1
            objects.append(CutOut(number, (left, top), coverage, rle is not None, visible, colour))
    return Decoded(sample, picture, objects, _distractors(sample, size))


def _distractors(sample: Sample, size: tuple[int, int]) -> NDArray[np.uint8] | None:
    file = sample.file("instances_file")
    if not file or not all("instance_id" in each for each in sample.annotations):
        return None
    # Past 255 objects some share a number, and are then recoloured or pasted together.
    numbers = (np.arange(65536) % 255 + 1).astype(np.uint8)
    numbers[[0, *(each["instance_id"] for each in sample.annotations)]] = 0
    return np.asarray(numbers.take(_resized(read_array(file), size, cv2.INTER_NEAREST_EXACT)))


def _resized(array: NDArray[Any], size: tuple[int, ...], interpolation: int) -> NDArray[Any]:
    return array if array.shape[1::-1] == size else cv2.resize(array, size, interpolation=interpolation)
