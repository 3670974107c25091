"""What the pixels say: exposure, colour, sharpness and noise, of pictures and of their objects."""

from collections.abc import Mapping
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from cocoset import masks
from cocoset.images import Picture
from cocoset.report.pictures import scaled
from cocoset.report.survey import NO_CLASS, row_type
from cocoset.samples import Sample

PICTURE_ROW = row_type("brightness", "contrast", "saturation", "warmth", "sharpness", "noise")
OBJECT_ROW = row_type("object_brightness", "object_saturation")

_PERCENT = 100 / 255
_SECOND_DIFFERENCE = np.array([1, -2, 1], np.float32) / np.sqrt(6, dtype=np.float32)
"""Applied along both axes, it cancels slopes and straight edges, and leaves white noise as strong."""
_MEDIAN_DEVIATION = 0.6745
"""Of a normal distribution, in standard deviations."""

Row = tuple[float, ...]


def measure_looks(
    sample: Sample, position: int, class_numbers: Mapping[int, int], side: float
) -> tuple[Row, list[Row]]:
    """Sharpness and noise depend on resolution, so the picture is first shrunk to the area of `side`²."""
    picture = sample.picture()
    small = scaled(picture, side / np.sqrt(picture.shape[0] * picture.shape[1]))
    brightness, saturation = _tone(small)
    grey = cv2.cvtColor(small.astype(np.float32), cv2.COLOR_RGB2GRAY)
    red, _, blue, _ = cv2.mean(small)
    residue = cv2.sepFilter2D(grey, cv2.CV_32F, _SECOND_DIFFERENCE, _SECOND_DIFFERENCE)
    whole = (
        position,
        NO_CLASS,
        brightness,
        _PERCENT * float(grey.std()),
        saturation,
        _PERCENT * (red - blue),
        float(cv2.Laplacian(grey, cv2.CV_32F).std()),
        float(np.median(np.abs(residue[::2, ::2]))) / _MEDIAN_DEVIATION,
    )
    objects: list[Row] = []
    for annotation in sample.annotations:
        if not annotation["iscrowd"] and (rle := sample.rle(annotation)) and masks.area(rle):
            mask, (left, top) = masks.cropped(rle)
            patch = picture[top : top + mask.shape[0], left : left + mask.shape[1]]
            objects.append((position, class_numbers[annotation["category_id"]], *_tone(patch, mask)))
    return whole, objects


def _tone(picture: Picture, mask: NDArray[Any] | None = None) -> tuple[float, float]:
    """Mean luma and mean HSV saturation, in percent."""
    luma = cv2.mean(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), mask)[0]
    return _PERCENT * luma, _PERCENT * cv2.mean(cv2.cvtColor(picture, cv2.COLOR_RGB2HSV), mask)[1]
