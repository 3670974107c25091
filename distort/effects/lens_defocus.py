"""A thin lens focused on the nearest object."""

import numpy as np

from cocoset.errors import UserError
from cocoset.images import Picture
from distort.context import Context
from distort.effect import Amount, Draw, Effect, Parameters, Positive
from distort.lens import spread

WIDEST_CIRCLE = 3
"""In circles of a point at infinity: what is nearer than a quarter of the focus distance blurs no more."""


def sample(draw: Draw) -> Parameters:
    _, focus = draw.context.nearest_object()
    focal, _, _ = draw.context.intrinsics(*draw.image.shape[:2])
    # The aperture follows from the blur at infinity, so a severity looks alike on a desk and in a street.
    at_infinity = draw.between(6, 30, 0.1) * draw.scale
    return {"focus_m": focus, "aperture_mm": 1000 * at_infinity * focus / focal, "focal_px": focal}


def apply(
    image: Picture, context: Context, focus_m: Positive, aperture_mm: Amount, focal_px: Positive
) -> Picture:
    """A point at z spreads over aperture × focal length × |1/focus − 1/z| pixels."""
    at_infinity = aperture_mm / 1000 * focal_px / focus_m
    if at_infinity > max(*image.shape, context.diagonal or 0):
        raise UserError(
            f"aperture_mm = {aperture_mm} blurs by {at_infinity:.0f} px, more than the picture holds."
        )
    circles = np.maximum(context.z, np.float32(focus_m / (1 + WIDEST_CIRCLE)))
    np.divide(np.float32(-at_infinity * focus_m), circles, out=circles)
    circles += np.float32(at_infinity)
    return spread(image, circles)


EFFECT = Effect(sample, apply, needs=("metric depth",), substitutes=("defocus",))
