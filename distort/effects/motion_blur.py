"""Camera shake: the whole picture smeared along one line."""

from cocoset.images import Picture
from distort.blur import line_blur
from distort.context import Context
from distort.effect import Draw, Effect, Parameters, Pixels


def sample(draw: Draw, lengths: tuple[float, float, float] = (1, 15, 1)) -> Parameters:
    return {"length": draw.between(*lengths) * draw.scale, "angle": draw.integer(1, 360)}


def apply(image: Picture, context: Context, length: Pixels, angle: float) -> Picture:
    return line_blur(image, length, angle)


EFFECT = Effect(sample, apply)
