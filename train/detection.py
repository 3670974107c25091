"""One object found in a picture."""

from dataclasses import dataclass

from cocoset.masks import Rle


@dataclass(frozen=True)
class Detection:
    class_number: int
    score: float
    bbox: list[float]
    """COCO's [x, y, width, height]."""
    segmentation: Rle | None
