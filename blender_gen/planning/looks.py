"""Colours and finishes for each copy of a model."""

import colorsys
from dataclasses import replace

import numpy as np

from assets.model import Colour
from assets.textures.palette import pick
from blender_gen.config import Finish, MaterialConfig, TargetOptions
from blender_gen.plan import Look
from blender_gen.planning.draws import log_uniform

# Roughness range, metalness, glass, and the colour of those that have their own.
_FINISHES: dict[Finish, tuple[tuple[float, float], int, int, Colour | None]] = {
    "plastic": ((0.15, 0.4), 0, 0, None),
    "matte_plastic": ((0.5, 0.8), 0, 0, None),
    "rubber": ((0.7, 0.95), 0, 0, (0.15, 0.15, 0.15)),
    "steel": ((0.25, 0.5), 1, 0, (0.72, 0.73, 0.74)),
    "aluminium": ((0.3, 0.6), 1, 0, (0.92, 0.92, 0.93)),
    "brass": ((0.25, 0.45), 1, 0, (0.9, 0.78, 0.5)),
    "copper": ((0.25, 0.45), 1, 0, (0.93, 0.68, 0.55)),
    "glass": ((0.0, 0.1), 0, 1, (1.0, 1.0, 1.0)),
}
_PLAUSIBLE: list[Finish] = [
    "plastic",
    "plastic",
    "matte_plastic",
    "matte_plastic",
    "steel",
    "aluminium",
    "brass",
]


def target_look(rng: np.random.Generator, options: TargetOptions) -> Look:
    return replace(
        _painted(rng, options.material or MaterialConfig()),
        hue_turn=rng.uniform(-1, 1) * options.hue_shift / 360,
        saturation=rng.uniform(*options.saturation),
        brightness=rng.uniform(*options.brightness),
        gloss=log_uniform(rng, options.gloss),
        wear=rng.uniform(*options.wear),
        wear_seed=rng.uniform(0, 100),
    )


def distractor_look(rng: np.random.Generator, recolour: bool) -> Look:
    look = replace(_painted(rng, MaterialConfig()), gloss=log_uniform(rng, (0.7, 2)))
    if not recolour:
        return look
    return replace(
        look, hue_turn=rng.random(), saturation=rng.uniform(0.4, 1.15), brightness=rng.uniform(0.4, 1.05)
    )


def look_in_colour(rng: np.random.Generator, colour: Colour) -> Look:
    return _painted(rng, MaterialConfig(finish=["plastic", "matte_plastic"], colour=colour))


def surface_look(rng: np.random.Generator) -> Look:
    return Look(rng.uniform(-0.03, 0.03), rng.uniform(0.6, 1.15), rng.uniform(0.5, 1.05))


def _painted(rng: np.random.Generator, material: MaterialConfig) -> Look:
    roughness, metalness, glass, own_colour = _FINISHES[pick(rng, material.finish or _PLAUSIBLE)]
    saturation = rng.uniform(0.4, 1) if rng.random() < 0.6 else rng.uniform(0, 0.1)
    any_colour = colorsys.hsv_to_rgb(rng.random(), saturation, rng.uniform(0.12, 0.92))
    finish = (rng.uniform(*(material.roughness or roughness)), metalness, glass)
    return Look(paint=material.colour or own_colour or any_colour, finish=finish)
