"""Three layers of streaks. The finer ones show only where the scene lies behind them."""

import math
from functools import lru_cache
from typing import Annotated, Literal

import cv2
import numpy as np
from pydantic import Field, PositiveInt

from cocoset.images import Picture
from cocoset.settings import Share
from distort.context import Context
from distort.depth import Depth
from distort.effect import Amount, Draw, Effect, Parameters, Positive
from distort.pixels import BYTE_BAND, Array, bands, look_up, screen
from distort.streaks import HEIGHT, SHEETS, rain_layers

LAYER_STARTS = (1 / 0.8176, 1 / 0.1824)
"""Where the middle and the far layer begin, in distances of the nearest object."""


def sample(draw: Draw) -> Parameters:
    return {
        "alpha": draw.between(1.5, 5.5, 0.1),
        "direction": ("left", "down", "right")[draw.integer(0, 2)],
        "sheet": draw.integer(0, SHEETS - 1),
        "shift": draw.rng.random(),
        "sheet_height": max(len(draw.image), round(0.6 * draw.diagonal)),
        "near_depth": draw.context.nearest_object()[1],
    }


def apply(
    image: Picture,
    context: Context,
    alpha: Amount,
    direction: Literal["left", "down", "right"],
    sheet: Annotated[int, Field(ge=0, lt=SHEETS)],
    shift: Share,
    sheet_height: PositiveInt,
    near_depth: Positive,
) -> Picture:
    height, width = image.shape[:2]
    depth = context.z
    if sheet_height > HEIGHT:
        # Streaks hold no detail beyond their native size, so a large picture gets an enlarged veil.
        size = [math.ceil(side * HEIGHT / sheet_height) for side in (width, height)]
        depth = np.asarray(cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST), np.float32)
    rows = len(depth)
    layers = rain_layers(direction, sheet, max(rows, min(sheet_height, HEIGHT)))
    veil = np.empty(depth.shape, np.uint8)
    start = int(shift * layers.shape[2])
    for band in bands(depth, BYTE_BAND):
        fill_veil(veil[band], layers[:, :rows][:, band], start, depth[band], near_depth, alpha)
    return screen(image, veil if veil.shape == (height, width) else cv2.resize(veil, (width, height)))


def fill_veil(veil: Array, layers: Array, start: int, depth: Depth, near_depth: float, alpha: float) -> None:
    """Screening by each layer in turn equals screening once, by the layers screened together."""
    _scale_into(veil, layers[0], start, alpha)
    for layer, distance in zip(layers[1:], LAYER_STARTS, strict=True):
        behind = depth >= near_depth * distance
        if not behind.any():
            return
        streaks = np.empty_like(veil)
        _scale_into(streaks, layer, start, alpha)
        streaks *= behind.view(np.uint8)
        cv2.multiply(cv2.bitwise_not(veil), streaks, dst=streaks, scale=1 / 255)
        veil += streaks


def _scale_into(target: Array, layer: Array, start: int, alpha: float) -> None:
    """Alpha times the layer, clipped, from its column `start` and round its edge."""
    done = 0
    while done < target.shape[1]:
        stretch = layer[:, start : start + target.shape[1] - done]
        target[:, done : done + stretch.shape[1]] = stretch
        done, start = done + stretch.shape[1], 0
    look_up(target, _multiples(alpha), target)


@lru_cache(64)
def _multiples(alpha: float) -> bytes:
    return cv2.convertScaleAbs(np.arange(256, dtype=np.uint8), alpha=alpha).tobytes()


EFFECT = Effect(sample, apply, needs=("depth",), weather=True)
