"""Three layers of streaks. The finer ones show only where the scene lies behind them."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from cocoset.images import Picture
from distort.context import Context
from distort.depth import Depth
from distort.effect import Draw, Effect, Parameters
from distort.pixels import Array, screen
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
        "near_depth": draw.focus()[1],
    }


def apply(
    image: Picture,
    context: Context,
    alpha: float,
    direction: str,
    sheet: int,
    shift: float,
    sheet_height: int,
    near_depth: float,
) -> Picture:
    height, width = image.shape[:2]
    depth = context.z
    if sheet_height > HEIGHT:
        # Streaks hold no detail beyond their native size, so a large picture gets an enlarged veil.
        size = [math.ceil(side * HEIGHT / sheet_height) for side in (width, height)]
        depth = np.asarray(cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST), np.float32)
    rows, columns = depth.shape
    layers = rain_layers(direction, sheet, max(rows, min(sheet_height, HEIGHT)))
    start = int(shift * layers.shape[2])
    if start + columns <= layers.shape[2]:
        layers = layers[:, :rows, start : start + columns]
    else:
        laps = [layers[:, :rows]] * math.ceil(columns / layers.shape[2])
        layers = np.concatenate([layers[:, :rows, start:], *laps], axis=2)[:, :, :columns]
    veil = rain_veil(list(layers), depth, near_depth, alpha)
    return screen(image, veil if veil.shape == (height, width) else cv2.resize(veil, (width, height)))


def rain_veil(layers: Sequence[Array], depth: Depth, near_depth: float, alpha: float) -> Array:
    """Screening by each layer in turn equals screening once, by the layers screened together."""
    veil = cv2.convertScaleAbs(layers[0], alpha=alpha)
    for layer, start in zip(layers[1:], LAYER_STARTS, strict=True):
        behind = (depth >= near_depth * start).view(np.uint8)
        if cv2.hasNonZero(behind):
            lightening = cv2.multiply(~veil, cv2.convertScaleAbs(layer, alpha=alpha), scale=1 / 255)
            cv2.add(veil, lightening, dst=veil, mask=behind)
    return veil


EFFECT = Effect(sample, apply, needs=("depth",), weather=True)
