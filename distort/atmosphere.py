"""Light scattered on its way through the air: Koschmieder's law, in linear light."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from cocoset.images import Picture
from distort.context import Context
from distort.depth import depth_percentile
from distort.effect import Draw
from distort.pixels import bands, linear_levels, to_srgb

OPTICAL_DEPTH_AT_VISIBILITY = -math.log(0.02)
"""Visibility is the distance at which 2% of a black object's contrast is left."""
_OPAQUE = 30
"""An optical depth that lets nothing through. Greater ones would only make slow, denormal floats."""


def draw_visibility(draw: Draw) -> float:
    """The config's range of metres, or else one that veils this scene whether it is a desk or a street."""
    position = draw.between(0, 1, 0.01)
    if draw.config.visibility_m:
        shortest, longest = draw.config.visibility_m
    else:
        typical = depth_percentile(draw.context.z, 50)
        shortest, longest = 6 * typical, 80 * typical
    return float(longest * (shortest / longest) ** position)


def scattered(
    image: Picture,
    context: Context,
    visibility_m: float,
    airlight: Sequence[float],
    extinction: Sequence[float] = (1, 1, 1),
) -> Picture:
    """J·t + A·(1 − t), with t = exp(−βr) over the length r of each ray. `extinction` scales β by channel."""
    height, width = image.shape[:2]
    focal, centre_x, centre_y = context.intrinsics(height, width)
    across = ((np.arange(width, dtype=np.float32) - centre_x) / focal) ** 2 + 1
    down = ((np.arange(height, dtype=np.float32)[:, None] - centre_y) / focal) ** 2
    air = np.tile(np.asarray(airlight, np.float32), (width, 1))
    beta = OPTICAL_DEPTH_AT_VISIBILITY / visibility_m
    result = np.empty_like(image)
    for rows in bands(image):
        distance = np.minimum(context.z[rows], _OPAQUE / beta) * np.sqrt(across + down[rows])
        passed = {
            factor: np.exp(np.maximum(distance * (-beta * factor), -_OPAQUE)) for factor in set(extinction)
        }
        light = np.subtract(cv2.LUT(image[rows], linear_levels()), air)
        light *= cv2.merge([passed[factor] for factor in extinction])
        light += air
        result[rows] = to_srgb(light)
    return result
