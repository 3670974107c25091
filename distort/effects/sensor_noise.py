"""A sensor short of light: shot noise, read noise, and a white balance that is a little off."""

import cv2
import numpy as np

from cocoset.images import Picture
from cocoset.settings import Seed
from distort.context import Context
from distort.effect import Amount, Draw, Effect, Parameters, Positive
from distort.fields import NormalNoise
from distort.pixels import bands, linear_levels, to_srgb


def sample(draw: Draw) -> Parameters:
    strength = draw.between(0, 1, 0.01)
    warmth = (0.04 + 0.2 * strength) * (2 * draw.rng.random() - 1)
    return {
        "white_electrons": 2000 * (50 / 2000) ** strength,
        "read_electrons": draw.integer(10, 20) / 10,
        "gains": [1 + warmth, 1.0, 1 - warmth],
        "seed": draw.seed(),
    }


def apply(
    image: Picture,
    context: Context,
    white_electrons: Positive,
    read_electrons: Amount,
    gains: tuple[Amount, Amount, Amount],
    seed: Seed,
) -> Picture:
    """A pixel that expects n electrons counts them with variance n + read². The gains then multiply it."""
    electrons = linear_levels()[:, None, None] * white_electrons
    per_electron = np.asarray(gains) / white_electrons
    means = (electrons * per_electron).astype(np.float32)
    deviations = (np.sqrt(electrons + read_electrons**2) * per_electron).astype(np.float32)
    noise = NormalNoise(seed, 1)
    result = np.empty_like(image)
    for rows in bands(image):
        light = noise.like(image[rows])
        light *= cv2.LUT(image[rows], deviations)
        light += cv2.LUT(image[rows], means)
        result[rows] = to_srgb(light)
    return result


EFFECT = Effect(sample, apply)
