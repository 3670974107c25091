"""Small colour operations that the augmentations share."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from cocoset.images import Picture

Pixels = NDArray[np.float32]
Matrix = NDArray[np.float64]

LUMA = np.array([0.299, 0.587, 0.114])
_ABOUT_GREY = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]]) / 3**0.5


def factor(rng: np.random.Generator, spread: float, centre: float = 0) -> float:
    """Uniform in its logarithm."""
    return float(np.exp(centre + rng.uniform(-spread, spread)))


def saturating(amount: float) -> Matrix:
    return np.asarray(amount * np.eye(3) + (1 - amount) * LUMA)


def hue_turning(radians: float) -> Matrix:
    return np.asarray(
        np.eye(3) + np.sin(radians) * _ABOUT_GREY + (1 - np.cos(radians)) * _ABOUT_GREY @ _ABOUT_GREY
    )


def transformed(pixels: NDArray[Any], matrix: Matrix) -> NDArray[Any]:
    return cv2.transform(pixels, matrix)


def blurred(pixels: NDArray[Any], sigma: float) -> NDArray[Any]:
    return cv2.GaussianBlur(pixels, (0, 0), sigma)


def fine_detail(pixels: NDArray[Any], size: int) -> Pixels:
    return np.asarray(cv2.subtract(pixels, cv2.blur(pixels, (size, size)), dtype=cv2.CV_32F), np.float32)


def to_bytes(pixels: NDArray[Any]) -> Picture:
    return np.asarray(np.clip(pixels, 0, 255), np.uint8)


def laid_over(below: Picture, above: Picture, opacity: NDArray[np.uint8]) -> Picture:
    """With a soft edge, as a hard one would give away what has been changed."""
    weights = blurred(opacity * np.float32(1 / 255), 0.7)
    return np.asarray(cv2.blendLinear(above, np.ascontiguousarray(below), weights, 1 - weights), np.uint8)
