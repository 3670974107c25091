"""The paper's fog: a cloud screened over the picture, thicker with depth."""

import cv2
import numpy as np

from cocoset.images import Picture
from cocoset.settings import Seed, Share
from distort.context import Context
from distort.depth import depth_percentile
from distort.effect import Draw, Effect, Parameters, Positive
from distort.fields import cloud
from distort.pixels import Array, bands, screen

# Mean, deviation and spectral exponent of the authors' photographs of fog.
LIGHT = (0.63, 0.064, -3.5)
DENSE = (0.71, 0.10, -3.8)


def sample(draw: Draw) -> Parameters:
    return {
        "alpha": draw.between(0.65, 0.95, 0.01),
        "dense": draw.among((False, False, True)),
        # A percentile, or one far speck would thin the fog everywhere else.
        "reference_depth": depth_percentile(draw.context.z, 98 if draw.context.metric else 0),
        "seed": draw.seed(),
    }


def apply(
    image: Picture, context: Context, alpha: Share, dense: bool, reference_depth: Positive, seed: Seed
) -> Picture:
    height, width = image.shape[:2]
    return veiled(image, context, alpha * fog_mask(seed, height, width, dense), reference_depth)


def fog_mask(seed: int, height: int, width: int, dense: bool) -> Array:
    """The paper's H, on a coarse grid."""
    mean, deviation, exponent = DENSE if dense else LIGHT
    return np.asarray(np.clip(mean + deviation * cloud(seed, height, width, exponent), 0, 1))


def veiled(image: Picture, context: Context, mask: Array, reference: float) -> Picture:
    """Screen by mask × D. D is z over the reference depth, up to 1.

    Relative depth is least reliable far away, so it takes the authors' D = 1 − q / q_max instead, and
    the reference is its nearest point.
    """
    mask = cv2.resize(mask, image.shape[1::-1])
    veil = np.empty(image.shape[:2], np.uint8)
    for rows in bands(image):
        depth = context.z[rows]
        share = np.clip(depth / reference if context.metric else 1 - reference / depth, 0, 1)
        cv2.convertScaleAbs(share * mask[rows], veil[rows], alpha=255)
    return screen(image, veil)


EFFECT = Effect(sample, apply, needs=("depth",), weather=True)
