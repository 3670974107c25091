"""Objects darkened against the light."""

from collections.abc import Sequence

import cv2
import numpy as np

from cocoset.images import Picture
from cocoset.settings import Share
from distort.context import Context, Region
from distort.effect import Draw, Effect, Parameters, Unsuitable
from distort.pixels import Array, paste, thinned, times
from distort.tone import PAIRS, curve, draw_pair

DARKENING_PAIRS = tuple(pair for pair in PAIRS if pair[1] >= 0.9)


def sample(draw: Draw) -> Parameters:
    light = draw.context.light
    if light is not None and light[2] < 0 and not draw.forced:
        raise Unsuitable("lit from the front")
    levels = [
        _luma(thinned(draw.image[region.window], 1000))[thinned(region.mask, 1000) > 0]
        for region in draw.regions
    ]
    side = [0.0, 0.0] if light is None else [float(light[0]), float(light[1])]
    return {**draw_pair(draw, DARKENING_PAIRS, np.concatenate(levels)), "light_side": side}


def apply(
    image: Picture, context: Context, low: Share, high: Share, light_side: tuple[float, float] = (0, 0)
) -> Picture:
    # One gain for all three channels moves luma along the curve and leaves the hue alone.
    gains = curve(low, high) / np.maximum(np.arange(256), 1)
    unit = 255 // max(float(gains.max()), 1)
    table = np.rint(gains * unit).astype(np.uint8)
    result = image.copy()
    for region in context.regions(*image.shape[:2]):
        patch = image[region.window]
        gain = cv2.LUT(_luma(patch), table)
        if any(light_side):
            lit = _lit_share(region, light_side)
            gain = cv2.convertScaleAbs(gain + lit * (np.float32(unit) - gain))
        paste(times(patch, gain, unit), region.mask, result[region.window])
    return result


def _lit_share(region: Region, side: Sequence[float]) -> Array:
    """A light off to one side still reaches that half of an object, and the more the nearer its rim."""
    down, across = (np.linspace(-1, 1, count, dtype=np.float32) for count in region.mask.shape)
    return np.asarray(np.clip(across * side[0] + down[:, None] * side[1], 0, 1))


def _luma(image: Array) -> Array:
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


EFFECT = Effect(sample, apply, needs=("objects",))
