"""Where Label Studio's COCO files differ from what they seem to say."""

from typing import Any

import numpy as np

from cocoset.images import displayed_size
from cocoset.samples import Sample


def is_its_export(header: dict[str, Any]) -> bool:
    return isinstance(info := header.get("info"), dict) and info.get("contributor") == "Label Studio"


def turn_upright(sample: Sample) -> None:
    """People draw on a photo as it is displayed, but the export takes its size from before the EXIF rotation.

    It scales polygons by that size, and rectangles by the right one.
    """
    image, file = sample.image, sample.file()
    width, height = image["height"], image["width"]
    if width == height or file is None or displayed_size(file) != (width, height):
        return
    image.update(width=width, height=height)
    stretch = width / height, height / width
    for annotation in sample.annotations:
        if polygons := annotation.get("segmentation"):
            stretched = [(np.reshape(each, (-1, 2)) * stretch).ravel().tolist() for each in polygons]
            annotation.update(segmentation=stretched, bbox=None, area=None)
