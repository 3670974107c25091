"""A stretch of the middle tones, which clips shadows and highlights."""

import cv2
import numpy as np

from cocoset.images import Picture
from cocoset.settings import Share
from distort.context import Context
from distort.effect import Draw, Effect, Parameters, Unsuitable
from distort.pixels import thinned
from distort.tone import PAIRS, draw_pair, slope

DARKEST_MEAN = 80


def sample(draw: Draw) -> Parameters:
    if not draw.forced and cv2.cvtColor(thinned(draw.image, 4096), cv2.COLOR_RGB2GRAY).mean() < DARKEST_MEAN:
        raise Unsuitable("too dark")
    return draw_pair(draw, PAIRS, thinned(draw.image, 500))


def apply(image: Picture, context: Context, low: Share, high: Share) -> Picture:
    gain = slope(low, high)
    return np.asarray(cv2.addWeighted(image, gain, image, 0, -255 * low * gain), np.uint8)


EFFECT = Effect(sample, apply, substitutes=("noise", "compression"))
