"""Square pictures of wood, stone, ground and metal, which tile."""

import numpy as np

from assets.textures.noise import clouds, coordinates, noise
from assets.textures.palette import Picture, between, dark, muted, pale, pick, ramp, shade


def wood(rng: np.random.Generator, size: int) -> Picture:
    """The grain runs across."""
    red, green, blue = between(rng, (0.055, 0.25, 0.35), (0.1, 0.65, 0.88))
    depth = rng.uniform(0.55, 0.8)
    _, y = coordinates(size)
    bend = rng.uniform(0.4, 1.4) * noise(rng, size, 2, 8) + 0.12 * noise(rng, size, 8, 32)
    rings = y * int(rng.integers(size // 32, size // 12)) + bend
    fibres = 0.11 * noise(rng, size, 8, size // 2) + 0.13 * noise(rng, size, 2, 16)
    field = 0.75 - 0.45 * (rings - np.floor(rings)) ** 2 + fibres
    return ramp(field, [(red * depth, green * depth * 0.9, blue * depth * 0.8), (red, green, blue)])


def marble(rng: np.random.Generator, size: int) -> Picture:
    ground, vein = pick(rng, ((pale, muted), (pale, dark), (dark, pale), (muted, pale)))
    veins = np.exp(-np.abs(clouds(rng, size, 4, 0.5)) * rng.uniform(4, 14))
    mist = clouds(rng, size, 4, 0.7)
    return ramp(0.12 + veins * (0.45 + 0.2 * mist) + 0.06 * mist, [ground(rng), vein(rng)])


def granite(rng: np.random.Generator, size: int) -> Picture:
    field = 0.5 + 0.25 * clouds(rng, size, size // pick(rng, (8, 16)), 0.9)
    return ramp(field, [dark(rng), between(rng, (0, 0, 0.3), (0.15, 0.3, 0.7)), pale(rng)])


def concrete(rng: np.random.Generator, size: int) -> Picture:
    greys = [
        between(rng, (0.05, 0, low), (0.17, 0.15, low + 0.1))
        for low in rng.uniform(0.2, 0.55) + np.r_[0, 0.2]
    ]
    pits = np.clip(noise(rng, size, size // 4, size // 4) - 1.7, 0, 0.6)
    return shade(ramp(0.5 + 0.2 * clouds(rng, size, 4, 0.85), greys), 1 - pits)


def soil(rng: np.random.Generator, size: int) -> Picture:
    earths = [between(rng, (0.05, 0.25, low), (0.12, 0.5, low + 0.25)) for low in (0.12, 0.3, 0.5)]
    return ramp(0.5 + 0.2 * clouds(rng, size, 4, 0.95), earths)


def brushed(rng: np.random.Generator, size: int) -> Picture:
    field = 0.5 + 0.14 * noise(rng, size, 4, size // 2) + 0.1 * noise(rng, size, 2, 8)
    return ramp(field, [between(rng, (0.55, 0, 0.4), (0.65, 0.05, 0.62)), pale(rng)])
