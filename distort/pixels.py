"""Small array operations that several effects share."""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any

import cv2
import numpy as np
import stringzilla  # type: ignore[import-not-found]
from numpy.typing import NDArray

Array = NDArray[Any]
Window = tuple[slice, slice]

FLOAT_BAND, BYTE_BAND = 2**15, 3 * 2**15
_LINEAR_STEPS = 2**14 - 1  # A fifth of a grey level apart, where sRGB is steepest.


def thinned(array: Array, count: int) -> Array:
    """A view of about `count` evenly spread pixels, for statistics."""
    step = max(1, math.isqrt(array.shape[0] * array.shape[1] // count))
    return array[::step, ::step]


def bands(image: Array, pixels: int = FLOAT_BAND) -> Iterator[slice]:
    """Runs of rows, short enough for their temporary arrays to stay in the processor's cache."""
    rows = max(1, pixels // image.shape[1])
    return (slice(top, top + rows) for top in range(0, len(image), rows))


def _true_span(flags: Array) -> slice:
    """From the first true value to the last; empty if there is none."""
    places = flags.nonzero()[0]
    return slice(int(places[0]), int(places[-1]) + 1) if places.size else slice(0, 0)


def bounds(mask: Array) -> Window:
    """The tightest window on a mask. cv2.boundingRect takes several times as long on a sparse one."""
    flags = mask.view(np.bool_)
    rows = _true_span(flags.any(1))
    return rows, _true_span(flags[rows].any(0))


def moved(window: Window, right: int, down: int) -> Window:
    rows, columns = window
    return slice(rows.start + down, rows.stop + down), slice(columns.start + right, columns.stop + right)


def grown(window: Window, margin: int, image: Array) -> Window:
    rows, columns = (
        slice(max(span.start - margin, 0), min(span.stop + margin, side))
        for span, side in zip(window, image.shape, strict=False)
    )
    return rows, columns


def overlap(first: Window, second: Window) -> tuple[Window, Window] | None:
    """The pixels that two windows share, as each of them indexes them."""
    top, left = (max(a.start, b.start) for a, b in zip(first, second, strict=True))
    bottom, right = (min(a.stop, b.stop) for a, b in zip(first, second, strict=True))
    if top >= bottom or left >= right:
        return None
    in_first, in_second = (
        np.s_[top - rows.start : bottom - rows.start, left - columns.start : right - columns.start]
        for rows, columns in (first, second)
    )
    return in_first, in_second


def paste(source: Array, mask: Array, target: Array) -> None:
    """Copy through a boolean or byte mask, in place."""
    cv2.copyTo(source, mask.view(np.uint8), target)


def look_up(levels: Array, table: bytes, target: Array) -> None:
    """Map contiguous bytes through a table of 256, nearly as fast as a copy. cv2.LUT is ten times slower."""
    stringzilla.translate(levels.data, table, out=target.data)


def times(image: Array, factor: Array, unit: float = 255) -> Array:
    """Multiply RGB bytes by one byte per pixel, of which `unit` stands for 1."""
    spread = cv2.cvtColor(factor, cv2.COLOR_GRAY2RGB)
    return cv2.multiply(image, spread, dst=spread, scale=1 / unit)


def screen(image: Array, veil: Array) -> Array:
    """1 − (1 − image)(1 − veil), with one byte of veil per pixel."""
    result = np.empty_like(image)
    for rows in bands(image, BYTE_BAND):
        np.invert(image[rows], out=result[rows])
        np.add(image[rows], times(result[rows], veil[rows]), out=result[rows])
    return result


@cache
def linear_levels() -> NDArray[np.float32]:
    """The light that each sRGB byte stands for, 0–1."""
    level = np.arange(256) / 255
    return np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4).astype(np.float32)


def to_srgb(light: Array) -> Array:
    """Linear light as sRGB bytes, clipped."""
    steps: Array = cv2.addWeighted(light, _LINEAR_STEPS, light, 0, 0, dtype=cv2.CV_16U)
    encoded: Array = _srgb_table().take(steps)
    return encoded


@cache
def _srgb_table() -> NDArray[np.uint8]:
    light = np.minimum(np.arange(2**16) / _LINEAR_STEPS, 1)
    level = np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.asarray(np.rint(255 * level), np.uint8)
