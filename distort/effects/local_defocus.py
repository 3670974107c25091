"""The nearest object in focus, and three ever softer zones behind it."""

from itertools import accumulate

import numpy as np
from pydantic import NonNegativeInt

from cocoset.errors import UserError
from cocoset.images import Picture
from distort.blur import gaussian_blur
from distort.context import Context
from distort.depth import Depth
from distort.effect import Draw, Effect, Parameters, Pixels, Positive, Unsuitable
from distort.effects import defocus
from distort.pixels import Array, bounds, grown, paste, thinned

ZONE_STARTS = (1, 5 / 3, 2.5)
"""Fore, middle and back, in focus distances: x = 1 − z₀/z passes 0, 0.4 and 0.6 there."""


def sample(draw: Draw) -> Parameters:
    subject, focus = draw.context.nearest_object()
    if subject is None and not draw.forced:
        raise Unsuitable("no objects", {"name": "defocus", **defocus.sample(draw, (0.5, 4), radius=5)})
    blurred = _outside(subject, draw.context)
    depths = thinned(draw.context.z, 20000)[thinned(blurred, 20000)]
    return {
        "focus_depth": focus,
        "focus_object": subject,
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
    image: Picture,
    context: Context,
    focus_depth: Positive,
    focus_object: NonNegativeInt | None,
    sigmas: tuple[Pixels, Pixels, Pixels],
) -> Picture:
    if focus_object is not None and focus_object >= len(context.objects):
        raise UserError(f"focus_object = {focus_object}, but the context has {len(context.objects)} objects.")
    zone = zones(context.z, focus_depth) * _outside(focus_object, context).view(np.uint8)
    result = image.copy()
    for number, sigma in enumerate(sigmas, 1):
        inside = zone == number
        if inside.any():
            window = grown(bounds(inside), int(3 * sigma) + 1, image)
            paste(gaussian_blur(image[window], sigma), inside[window], result[window])
    return result


def _outside(subject: int | None, context: Context) -> Array:
    outside = np.ones(context.z.shape, np.bool_)
    if subject is not None:
        window, mask = context.objects[subject].within(*outside.shape)
        outside[window] = ~mask
    return outside


EFFECT = Effect(sample, apply, needs=("depth",), substitutes=("defocus",))
