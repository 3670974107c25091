"""Sheets of rain streaks, drawn to the statistics of the authors' photographs of falling water.

Like those photographs they form a small library, drawn on first use. Sheets wrap from right to left, so
each picture takes its own stretch of one.
"""

import math
from dataclasses import dataclass
from functools import cache, lru_cache

import cv2
import numpy as np

from distort.blur import line_blur
from distort.pixels import Array

HEIGHT, WIDTH = 1080, 1920
SHEETS = 3

_SOFTNESS = 0.7
_SUBPIXEL_BITS = 4
_SIZES_PER_OCTAVE = 4


@dataclass(frozen=True)
class _Style:
    """Fitted to measure as the photographs do. Sizes are log-normal: (median, 90th percentile)."""

    count: int
    angle: tuple[float, float]
    """Mean and deviation, in degrees."""
    length: tuple[float, float]
    width: tuple[float, float]
    peak: tuple[float, float]
    fade: float
    """Streaks thin out by e to this power from top to bottom."""
    spray: tuple[float, int]
    """Droplets too fine to show as streaks: how many fall on a pixel, and their grey level."""


_SLANTED = _Style(2850, (54, 5), (19, 48), (2.5, 4.6), (0.101, 0.159), 0, (0.0425, 12))
_VERTICAL = _Style(1950, (90, 3), (27, 69), (4.0, 6.8), (0.075, 0.16), 2.9, (1.25, 6))


def rain_sheet(vertical: bool, sheet: int) -> Array:
    """Soft streaks on black, as bytes at native size."""
    style = _VERTICAL if vertical else _SLANTED
    rng = np.random.default_rng([vertical, sheet])
    length, width, peak = (
        rng.lognormal(math.log(median), math.log(ninetieth / median) / 1.2816, style.count)
        for median, ninetieth in (style.length, style.width, style.peak)
    )
    angle = np.radians(rng.normal(*style.angle, style.count))
    # Points are complex numbers, x + iy. A streak is a hexagon with pointed ends.
    centre = rng.random(style.count) * WIDTH + 1j * _heights(style, style.count, rng)
    outline = np.outer(length, [-0.6, -0.3, 0.3, 0.6, 0.3, -0.3])
    outline = outline + 1j * np.outer(np.maximum(width - 1, 0), [0, 0.5, 0.5, 0, -0.5, -0.5])
    corners = centre[:, None] + outline * np.exp(-1j * angle)[:, None]
    polygons = np.rint(np.stack([corners.real, corners.imag], -1) * 2**_SUBPIXEL_BITS).astype(np.int32)
    canvas = np.zeros((HEIGHT, WIDTH), np.uint8)
    for streak in np.argsort(peak):
        level = min(255 * float(peak[streak]), 255)
        cv2.fillConvexPoly(canvas, polygons[streak], (level,), cv2.LINE_8, _SUBPIXEL_BITS)
    return cv2.add(cv2.GaussianBlur(canvas, (5, 5), _SOFTNESS), _spray(style, rng))


def _spray(style: _Style, rng: np.random.Generator) -> Array:
    density, level = style.spray
    count = round(density * HEIGHT * WIDTH)
    droplets = np.zeros((HEIGHT, WIDTH), np.uint8)
    droplets[_heights(style, count, rng).astype(int), rng.integers(0, WIDTH, count)] = level
    return line_blur(droplets, style.length[0] / 2, style.angle[0])


def _heights(style: _Style, count: int, rng: np.random.Generator) -> Array:
    even = rng.random(count)
    return HEIGHT * (-np.log1p(even * math.expm1(-style.fade)) / style.fade if style.fade else even)


def split_by_width(sheet: Array) -> Array:
    """Near, middle and far: what is at least 5 pixels wide, what is at least 3, and the rest."""
    near = cv2.morphologyEx(sheet, cv2.MORPH_OPEN, np.ones((1, 5), np.uint8))
    rest = cv2.subtract(sheet, near)
    middle = cv2.morphologyEx(rest, cv2.MORPH_OPEN, np.ones((1, 3), np.uint8))
    return np.stack([near, middle, cv2.subtract(rest, middle)])


def rain_layers(direction: str, sheet: int, least_height: int) -> Array:
    """Three read-only layers, a little higher than asked so that pictures of like size share them."""
    steps = int(_SIZES_PER_OCTAVE * math.log2(HEIGHT / least_height))
    return _reduced(direction, sheet, math.ceil(HEIGHT / 2 ** (steps / _SIZES_PER_OCTAVE)))


@cache
def _native(vertical: bool, sheet: int) -> Array:
    return split_by_width(rain_sheet(vertical, sheet))


@lru_cache(maxsize=18)
def _reduced(direction: str, sheet: int, height: int) -> Array:
    size = (round(height * WIDTH / HEIGHT), height)
    native = _native(direction == "down", sheet)
    layers = [cv2.resize(layer, size, interpolation=cv2.INTER_AREA) for layer in native]
    stacked: Array = np.stack([cv2.flip(layer, 1) for layer in layers] if direction == "right" else layers)
    stacked.flags.writeable = False
    return stacked
