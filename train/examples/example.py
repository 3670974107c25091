"""A picture and the objects in it, as the models are taught them."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from cocoset.images import Picture

IGNORED = -1
"""The class of a region that is neither object nor background."""
PADDING_GREY = 114
"""What a model sees beyond a picture's edge."""

Bitmap = NDArray[np.uint8]
"""255 on an object, and 0 elsewhere."""


@dataclass(frozen=True)
class Thing:
    class_number: int
    bitmap: Bitmap
    has_mask: bool
    """Otherwise the bitmap is just its box."""

    @property
    def box(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom."""
        left, top, width, height = cv2.boundingRect(self.bitmap)
        return left, top, left + width, top + height


@dataclass(frozen=True)
class Example:
    picture: Picture
    things: list[Thing]
    rng: np.random.Generator
    """For whatever else is drawn for it."""
