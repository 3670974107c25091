"""Hot air bending rays. Its small kicks add up as a random walk, so shifts grow as the root of depth."""

import math

import cv2
import numpy as np

from cocoset.images import Picture
from cocoset.settings import Seed
from distort.context import Context
from distort.depth import depth_percentile
from distort.effect import Draw, Effect, Parameters, Pixels, Positive
from distort.pixels import Array, bands


def sample(draw: Draw) -> Parameters:
    return {
        "shift_px": draw.between(0.4, 2, 0.1) * draw.scale,
        "path_m": depth_percentile(draw.context.z, 90),
        "eddy_px": draw.integer(10, 16) * draw.scale,
        "seed": draw.seed(),
    }


def apply(
    image: Picture, context: Context, shift_px: Pixels, path_m: Positive, eddy_px: Pixels, seed: Seed
) -> Picture:
    """Along each axis the shift has deviation shift_px · √(z / path_m). The hot air ends at `path_m`."""
    height, width = image.shape[:2]
    rng = np.random.default_rng(seed)
    right, down = (_eddies(rng, height, width, eddy_px) for _ in range(2))
    xs, ys = np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)[:, None]
    result = np.empty_like(image)
    for rows in bands(image):
        reach = np.sqrt(np.minimum(context.z[rows], path_m) * (shift_px**2 / path_m))
        sources = xs + reach * right[rows], ys[rows] + reach * down[rows]
        cv2.remap(image, *sources, cv2.INTER_LINEAR, result[rows], cv2.BORDER_REPLICATE)
    return result


def _eddies(rng: np.random.Generator, height: int, width: int, size: float) -> Array:
    """A smooth field of deviation 1. Rising air is layered, so eddies are wider than they are high."""
    rows, columns = (
        math.ceil(side / max(cell, 1)) + 1 for side, cell in ((height, 0.6 * size), (width, size))
    )
    coarse = cv2.pyrUp(rng.standard_normal((rows, columns), np.float32))
    coarse = cv2.resize(coarse, None, fx=2, fy=2)
    mean, deviation = (value.item() for value in cv2.meanStdDev(coarse))
    return cv2.resize((coarse - mean) / deviation, (width, height))


EFFECT = Effect(sample, apply, needs=("metric depth",), weather=True)
