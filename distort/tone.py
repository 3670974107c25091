"""The paper's tone curves: black up to `low`, white from `high`, and a ramp between."""

from functools import cache

import numpy as np

from cocoset.errors import UserError
from distort.effect import Draw, Parameters
from distort.pixels import Array

Pairs = tuple[tuple[float, float], ...]

PAIRS: Pairs = (
    (0.3, 0.7),
    (0.2, 0.8),
    (0.2, 1.0),
    (0.3, 0.8),
    (0.2, 0.9),
    (0.3, 0.9),
    (0.3, 1.0),
    (0.35, 0.9),
    (0.35, 1.0),
    (0.4, 0.9),
)


def curve(low: float, high: float) -> Array:
    """Where each of the 256 levels goes, 0–255."""
    if high <= low:
        raise UserError(f"high = {high} must be above low = {low}.")
    return np.asarray(np.clip((np.arange(256) - 255 * low) / (high - low), 0, 255))


def draw_pair(draw: Draw, pairs: Pairs, levels: Array) -> Parameters:
    """No pair is the stronger on every picture, so they are ranked by how far they move these levels."""
    changes = _changes(pairs) @ np.bincount(levels.ravel(), minlength=256)
    low, high = pairs[draw.among(changes.argsort(kind="stable").tolist())]
    return {"low": low, "high": high}


@cache
def _changes(pairs: Pairs) -> Array:
    return np.array([np.abs(curve(*pair) - np.arange(256)) for pair in pairs])
