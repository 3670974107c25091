"""Gaussian noise, independent in each channel."""

import math

import cv2
import numpy as np

from cocoset.images import Picture
from cocoset.settings import Seed, Share
from distort.context import Context
from distort.effect import Draw, Effect, Parameters
from distort.fields import NormalNoise
from distort.pixels import bands


def sample(draw: Draw) -> Parameters:
    return {"variance": draw.between(0.001, 0.02, 0.001), "seed": draw.seed()}


def apply(image: Picture, context: Context, variance: Share, seed: Seed) -> Picture:
    noise = NormalNoise(seed, 255 * math.sqrt(variance), whole=True)
    result = np.empty_like(image)
    for rows in bands(image):
        cv2.add(image[rows], noise.like(image[rows]), dst=result[rows], dtype=cv2.CV_8U)
    return result


EFFECT = Effect(sample, apply)
