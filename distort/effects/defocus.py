"""The whole picture out of focus."""

from pydantic import PositiveInt

from cocoset.images import Picture
from distort.blur import gaussian_blur
from distort.context import Context
from distort.effect import Draw, Effect, Parameters, Pixels


def sample(draw: Draw, sigmas: tuple[float, float] = (0.1, 2), radius: int = 4) -> Parameters:
    return {"sigma": draw.between(*sigmas, 0.1) * draw.scale, "radius": max(1, round(radius * draw.scale))}


def apply(image: Picture, context: Context, sigma: Pixels, radius: PositiveInt | None = None) -> Picture:
    return gaussian_blur(image, sigma, radius)


EFFECT = Effect(sample, apply)
