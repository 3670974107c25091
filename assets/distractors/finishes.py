"""What household things are made of."""

import numpy as np

from assets.model import Colour, Material
from assets.textures import natural
from assets.textures.palette import Picture, any_colour, between, dark, pale, pick
from assets.textures.patterns import any_pattern


def plastic(rng: np.random.Generator, colour: Colour | None = None) -> Material:
    return Material(colour or any_colour(rng), roughness=rng.uniform(0.18, 0.55), recolour=True)


def matte(rng: np.random.Generator, colour: Colour | None = None) -> Material:
    return Material(colour or any_colour(rng), roughness=rng.uniform(0.7, 0.95), recolour=True)


def rubber(rng: np.random.Generator) -> Material:
    return Material(dark(rng), roughness=rng.uniform(0.5, 0.8))


def casing(rng: np.random.Generator) -> Material:
    """The plastic of appliances, which is mostly black or white."""
    return plastic(rng, pick(rng, (dark, dark, pale, any_colour))(rng))


def steel(rng: np.random.Generator) -> Material:
    return Material(
        between(rng, (0.55, 0, 0.6), (0.65, 0.05, 0.9)), roughness=rng.uniform(0.2, 0.42), metallic=True
    )


def metal(rng: np.random.Generator) -> Material:
    """Steel, or now and then brass or copper."""
    if rng.random() < 0.7:
        return steel(rng)
    return Material(between(rng, (0.05, 0.4, 0.75), (0.13, 0.6, 0.95)), roughness=0.33, metallic=True)


def glass(rng: np.random.Generator) -> Material:
    return Material(
        between(rng, (0.05, 0, 0.8), (0.6, pick(rng, (0.05, 0.6)), 1)), roughness=0.03, glass=True
    )


def wood(rng: np.random.Generator) -> Material:
    return Material(texture=natural.wood(rng, 128), roughness=rng.uniform(0.35, 0.7))


def printed(rng: np.random.Generator, picture: Picture) -> Material:
    return Material(texture=picture, roughness=rng.uniform(0.25, 0.65), recolour=True)


def fabric(rng: np.random.Generator) -> Material:
    return Material(texture=any_pattern(rng, 256), roughness=0.95, recolour=True)


def ceramic(rng: np.random.Generator) -> Material:
    texture = any_pattern(rng, 256) if rng.random() < 0.3 else None
    return Material(pick(rng, (pale, any_colour))(rng), texture, rng.uniform(0.1, 0.3), recolour=True)


def glow(rng: np.random.Generator) -> Material:
    return Material(between(rng, (0.07, 0.1, 1), (0.14, 0.55, 1)), emission=rng.uniform(1.5, 4))


def any_solid(rng: np.random.Generator) -> Material:
    return pick(rng, (plastic, plastic, plastic, matte, ceramic, metal, wood))(rng)
