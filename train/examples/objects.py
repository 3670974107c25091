"""No model is quite the real thing, so each copy of one is varied, within its hue."""

import cv2
import numpy as np

from cocoset.images import Picture
from train.examples.colours import (
    LUMA,
    Matrix,
    Pixels,
    blurred,
    factor,
    fine_detail,
    hue_turning,
    laid_over,
    saturating,
    to_bytes,
    transformed,
)
from train.examples.example import Bitmap


def vary_object(
    rng: np.random.Generator, picture: Picture, bitmap: Bitmap, strength: float, colour: Matrix | None = None
) -> None:
    """Change its contrast, saturation, shading, markings and highlights, in place. `colour` repaints it."""
    left, top, width, height = cv2.boundingRect(bitmap)
    if not width:
        return
    window = np.s_[max(top - 2, 0) : top + height + 2, max(left - 2, 0) : left + width + 2]
    original, bitmap = picture[window].astype(np.float32), bitmap[window]
    mean = np.array(cv2.mean(original, bitmap)[:3])
    if colour is not None:
        original, mean = transformed(original, np.outer(colour / (mean @ LUMA + 3), LUMA)), colour
    pixels = transformed(original, _recolouring(rng, mean, strength))
    if rng.random() < 0.5:
        pixels *= np.exp(_blotches(rng, bitmap, 1) * rng.uniform(0, 0.25 * strength))
    if rng.random() < 0.3:
        pixels += _blotches(rng, bitmap, 3) * rng.uniform(0, 9 * strength)
    if rng.random() < 0.6:
        pixels += _markings(rng, picture, *bitmap.shape) * rng.uniform(0, 0.45 * strength)
    if rng.random() < 0.4:
        grey = transformed(original, LUMA[None])
        ridges = (grey - blurred(grey, 2.5))[..., None] * (1 + _blotches(rng, bitmap, 1))
        pixels += (ridges - 3).clip(0) * (rng.uniform(1, 5) * strength)
    picture[window] = laid_over(picture[window], to_bytes(pixels), bitmap)


def _recolouring(rng: np.random.Generator, mean: Matrix, strength: float) -> Matrix:
    """A 3×4 map. A scan has its gloss baked in and gets more when rendered, so a grey veil comes off."""
    contrast = factor(rng, 0.35 * strength, 0.1 * strength)
    veil = rng.uniform(-0.15, 0.55) * min(strength, 1.5) * min(mean.min(), 110)
    gain = factor(rng, 0.35 * strength) * ((mean.max() + 1) / (mean.max() + 1 - veil)) ** 0.7
    tint = np.diag(gain * np.exp(rng.normal(0, 0.04 * strength, 3))) @ hue_turning(
        rng.normal(0, 0.06 * strength)
    )
    mixing = tint @ saturating(factor(rng, 0.35 * strength, 0.1 * strength))
    return np.column_stack([mixing * contrast, mixing @ (mean * (1 - contrast) - veil)])


def _blotches(rng: np.random.Generator, like: Bitmap, channels: int) -> Pixels:
    cells = rng.integers(3, 8)
    coarse = rng.standard_normal((cells, cells, channels), np.float32)
    smooth = cv2.resize(coarse, like.shape[::-1], interpolation=cv2.INTER_CUBIC)
    return np.asarray(smooth, np.float32).reshape(*like.shape, channels)


def _markings(rng: np.random.Generator, picture: Picture, height: int, width: int) -> Pixels:
    """The fine structure of another part of the picture, as print and scuffs that a scan has lost."""
    top, left = rng.integers(picture.shape[0] - height + 1), rng.integers(picture.shape[1] - width + 1)
    return fine_detail(
        transformed(picture[top : top + height, left : left + width][::-1], saturating(0.4)), 15
    )
