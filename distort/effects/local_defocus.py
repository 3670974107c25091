"""The nearest object in focus, and three ever softer zones behind it."""

from itertools import accumulate

import cv2
import numpy as np

from cocoset.images import Picture
from distort.blur import gaussian_blur
from distort.context import Context
from distort.depth import Depth
from distort.effect import Draw, Effect, Parameters, Unsuitable
from distort.effects import defocus
from distort.pixels import Array, grown, paste, thinned

ZONE_STARTS = (1, 5 / 3, 2.5)
"""Fore, middle and back, in focus distances: x = 1 − z₀/z passes 0, 0.4 and 0.6 there."""


def sample(draw: Draw) -> Parameters:
    subject, focus = draw.focus()
    if subject is None and not draw.forced:
        raise Unsuitable("no objects", {"name": "defocus", **defocus.sample(draw, (0.5, 4), radius=5)})
    blurred = np.ones(draw.image.shape[:2], np.bool_)
    if subject:
        blurred[subject.window] = subject.mask == 0
    depths = thinned(draw.context.z, 20000)[thinned(blurred, 20000)]
    return {
        "focus_depth": focus,
        "focus_object": subject.index if subject else None,
        "sigmas": [sigma * draw.local_factor for sigma in zone_sigmas(depths, focus)],
    }


def zones(depth: Depth, focus: float) -> Array:
    """0 where sharp, then 1, 2 and 3 for fore, middle and back."""
    fore, middle, back = ((depth > focus * start).view(np.uint8) for start in ZONE_STARTS)
    return np.asarray(fore + middle + back)


def zone_sigmas(depths: Depth, focus: float) -> list[float]:
    zone = zones(depths, focus)
    fore, middle, back = (
        np.bincount(zone, 1 - focus / depths, 4) / np.maximum(np.bincount(zone, minlength=4), 1)
    )[1:].tolist()
    return list(accumulate([0.5 + 1.5 * fore, 1.2 * middle, 1.2 * back]))


def apply(
    image: Picture, context: Context, focus_depth: float, focus_object: int | None, sigmas: list[float]
) -> Picture:
    zone = zones(context.z, focus_depth)
    for region in context.regions(*image.shape[:2]):
        if region.index == focus_object:
            zone[region.window] *= 1 - region.mask
    result = image.copy()
    for number, sigma in enumerate(sigmas, 1):
        inside = (zone == number).view(np.uint8)
        x, y, width, height = cv2.boundingRect(inside)
        if width:
            window = grown(np.s_[y : y + height, x : x + width], int(3 * sigma) + 1, image)
            paste(gaussian_blur(image[window], sigma), inside[window], result[window])
    return result


EFFECT = Effect(sample, apply, needs=("depth",), substitutes=("defocus",))
