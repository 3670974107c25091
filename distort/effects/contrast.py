"""A stretch of the middle tones, which clips shadows and highlights."""

from functools import lru_cache

import cv2
import numpy as np

from cocoset.images import Picture
from cocoset.settings import Share
from distort.context import Context
from distort.effect import Draw, Effect, Parameters, Unsuitable
from distort.pixels import look_up, thinned
from distort.tone import PAIRS, curve, draw_pair

DARKEST_MEAN = 80


def sample(draw: Draw) -> Parameters:
    if not draw.forced and cv2.cvtColor(thinned(draw.image, 4096), cv2.COLOR_RGB2GRAY).mean() < DARKEST_MEAN:
        raise Unsuitable("too dark")
    return draw_pair(draw, PAIRS, thinned(draw.image, 500))


def apply(image: Picture, context: Context, low: Share, high: Share) -> Picture:
    result = np.empty(image.shape, np.uint8)
    look_up(image, _table(low, high), result)
    return result


@lru_cache(len(PAIRS))
def _table(low: float, high: float) -> bytes:
    return bytes(np.rint(curve(low, high)).astype(np.uint8))


EFFECT = Effect(sample, apply, substitutes=("noise", "compression"))
