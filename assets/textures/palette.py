"""Colours of household things, and pictures made from them."""

import colorsys
from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from assets.model import Colour

Picture = NDArray[np.uint8]
Field = NDArray[np.float32]
Option = TypeVar("Option")

WHITE: Colour = (0.92, 0.92, 0.9)
BLACK: Colour = (0.08, 0.08, 0.09)


def pick(rng: np.random.Generator, options: Sequence[Option]) -> Option:
    return options[rng.integers(len(options))]


def between(rng: np.random.Generator, low: Colour, high: Colour) -> Colour:
    """A colour whose hue, saturation and value lie in the given ranges."""
    hue, saturation, value = rng.uniform(low, high).tolist()
    return colorsys.hsv_to_rgb(hue % 1, saturation, value)


def vivid(rng: np.random.Generator) -> Colour:
    return between(rng, (0, 0.55, 0.45), (1, 0.95, 0.92))


def muted(rng: np.random.Generator) -> Colour:
    return between(rng, (0, 0.05, 0.25), (1, 0.45, 0.85))


def pale(rng: np.random.Generator) -> Colour:
    return between(rng, (0.05, 0, 0.78), (0.17, 0.14, 0.94))


def dark(rng: np.random.Generator) -> Colour:
    return between(rng, (0, 0, 0.07), (1, 0.25, 0.25))


def any_colour(rng: np.random.Generator) -> Colour:
    return pick(rng, (vivid, vivid, vivid, muted, pale, dark))(rng)


def legible_on(ground: Colour) -> Colour:
    return BLACK if np.dot(ground, (0.3, 0.6, 0.1)) > 0.55 else WHITE


def to_bytes(colours: ArrayLike) -> Picture:
    return np.asarray(np.rint(np.clip(np.asarray(colours), 0, 1) * 255), np.uint8)


def plain(colour: Colour, width: int, height: int) -> Picture:
    return np.repeat(np.tile(to_bytes(colour), (1, width, 1)), height, axis=0)


def ramp(field: ArrayLike, colours: Sequence[Colour]) -> Picture:
    """Colours a field, running evenly through `colours` from 0 to 1."""
    stops = np.linspace(0, 255, len(colours))
    table = np.dstack([np.interp(np.arange(256), stops, channel) for channel in np.transpose(colours)])
    return np.take(to_bytes(table[0]), to_bytes(field), axis=0)


def shade(picture: Picture, gain: ArrayLike) -> Picture:
    """The picture with each pixel's brightness multiplied by `gain`."""
    gains = cv2.cvtColor(np.asarray(gain, np.float32), cv2.COLOR_GRAY2RGB)
    return np.asarray(cv2.multiply(picture, gains, dtype=cv2.CV_8U), np.uint8)
