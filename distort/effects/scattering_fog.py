"""Fog of water droplets, which scatter all colours alike."""

from cocoset.images import Picture
from cocoset.settings import Share
from distort.atmosphere import draw_visibility, scattered
from distort.context import Context
from distort.effect import Draw, Effect, Parameters, Positive


def sample(draw: Draw) -> Parameters:
    return {"visibility_m": draw_visibility(draw), "airlight": draw.integer(50, 80) / 100}


def apply(image: Picture, context: Context, visibility_m: Positive, airlight: Share) -> Picture:
    return scattered(image, context, visibility_m, [airlight] * 3)


EFFECT = Effect(sample, apply, needs=("metric depth",), weather=True)
