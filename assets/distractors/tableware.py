"""Cups, dishes, pans and cutlery."""

from dataclasses import replace

import numpy as np

from assets.distractors.finishes import (
    any_solid,
    ceramic,
    glass,
    metal,
    plastic,
    printed,
    rubber,
    steel,
    wood,
)
from assets.model import Material, Model, Part
from assets.shapes import QUARTER, Y, box, curve, cylinder, ellipsoid, lathe, place, repeat, stand, tube
from assets.textures.palette import pick
from assets.textures.prints import wrapper


def vessel(wall: list[tuple[float, float]], thickness: float, material: Material) -> Part:
    """A hollow, flat-bottomed shape whose wall curves through the (radius, z) points, from z = 0."""
    outside = curve(wall, 2)
    rim, height = outside[-1]
    inside = outside[::-1] * (1, 1 - thickness / height) + (-thickness, thickness)
    lip = [(rim - thickness * x, height + thickness * z) for x, z in ((0.15, 0.35), (0.5, 0.5), (0.85, 0.35))]
    part = lathe(np.vstack([(0, 0), outside, lip, inside - (0, 1e-5), (0, thickness)]), material, 36)
    assert part.uv is not None
    # The inside takes up half of the profile, so the texture is doubled to keep its proportions.
    return replace(part, uv=part.uv * 2)


def _handle(radius: float, bottom: float, top: float, reach: float, material: Material) -> Part:
    far = radius + reach
    path = curve([(radius, 0, bottom), (far, 0, bottom + 0.008), (far, 0, top + 0.006), (radius, 0, top)])
    return place(tube(path, 0.004, material), scale=(1, 1.7, 1))


def mug(rng: np.random.Generator) -> Model:
    radius, height, foot, reach = rng.uniform((0.035, 0.065, 0.6, 0.026), (0.048, 0.12, 1, 0.038))
    glaze = printed(rng, wrapper(rng)) if rng.random() < 0.3 else ceramic(rng)
    wall = [(radius * foot, 0), (radius, 0.003), (radius, height * 0.35), (radius, height)]
    return [vessel(wall, 0.004, glaze), _handle(radius - 0.003, height * 0.28, height * 0.8, reach, glaze)]


def tumbler(rng: np.random.Generator) -> Model:
    radius, height, foot, belly = rng.uniform((0.03, 0.07, 0.6, 0.8), (0.045, 0.15, 0.95, 1.1))
    wall = [(radius * foot, 0), (radius * belly, height / 2), (radius, height)]
    return [vessel(wall, 0.0025, pick(rng, (glass, plastic, ceramic, steel))(rng))]


def bowl(rng: np.random.Generator) -> Model:
    radius, depth, foot, belly = rng.uniform((0.055, 0.4, 0.3, 0.75), (0.13, 0.85, 0.55, 1))
    wall = [(radius * foot, 0), (radius * belly, radius * depth * 0.2), (radius, radius * depth)]
    return [vessel(wall, 0.004, pick(rng, (ceramic, any_solid))(rng))]


def plate(rng: np.random.Generator) -> Model:
    radius, height, well = rng.uniform((0.07, 0.012, 0.5), (0.14, 0.025, 0.75))
    wall = [(radius * well, 0), (radius * (well + 0.1), height * 0.7), (radius, height)]
    return [vessel(wall, 0.005, ceramic(rng))]


def vase(rng: np.random.Generator) -> Model:
    height = rng.uniform(0.12, 0.3)
    radii = height * rng.uniform((0.12, 0.2, 0.15, 0.06, 0.08), (0.22, 0.45, 0.35, 0.14, 0.2))
    wall = list(zip(radii, np.linspace(0, height, 5), strict=True))
    return [vessel(wall, 0.003, pick(rng, (ceramic, ceramic, any_solid))(rng))]


def pan(rng: np.random.Generator) -> Model:
    radius, height, reach = rng.uniform((0.07, 0.035, 0.12), (0.13, 0.11, 0.18))
    wall = [(radius * 0.8, 0), (radius * 0.97, 0.002), (radius, height * 0.5), (radius, height)]
    path = np.linspace((radius - 0.001, 0, height - 0.012), (radius + reach, 0, height + 0.015), 6)
    handle = place(tube(path, (0.005, 0.007, 0.009, 0.007), rubber(rng)), scale=(1, 1.6, 1))
    return [vessel(wall, 0.003, pick(rng, (metal, rubber, plastic))(rng)), handle]


def teapot(rng: np.random.Generator) -> Model:
    radius, height, mouth = rng.uniform((0.055, 0.08, 0.4), (0.08, 0.15, 0.65))
    glaze = pick(rng, (ceramic, ceramic, metal))(rng)
    wall = curve(
        [(radius * 0.7, 0), (radius * 1.1, height * 0.2), (radius, height * 0.85), (radius * mouth, height)]
    )
    spout = np.array([(-0.7, 0, 0.3), (-1.4, 0, 0.3), (-1.35, 0, 0.8), (-1.75, 0, 0.95)]) * (
        radius,
        1,
        height,
    )
    return [
        lathe(np.vstack([(0, 0), wall, (0, height)]), glaze, 32),
        place(ellipsoid((radius * mouth, radius * mouth, 0.012), glaze, 24), (0, 0, height)),
        cylinder(0.009, height, height + 0.026, rubber(rng), 16, 0.004),
        tube(curve(spout), (0.018, 0.01, 0.006), glaze, 12),
        _handle(radius * 0.7, height * 0.25, height * 0.8, 0.06, glaze),
    ]


def _stem(rng: np.random.Generator, material: Material) -> Part:
    length, width = rng.uniform((0.09, 0.005), (0.15, 0.009))
    path = curve([(0.004, 0, 0), (-0.02, 0, 0.025), (-length * 0.7, 0, 0.02), (-length, 0, 0)])
    return place(
        tube(path, (0.004, 0.003, 0.004, width * 0.9, width, width * 0.8), material), scale=(1, 1, 0.4)
    )


def spoon(rng: np.random.Generator) -> Model:
    material, radius = pick(rng, (steel, steel, plastic, wood))(rng), rng.uniform(0.012, 0.022)
    scoop = vessel([(0.003, 0), (radius * 0.7, 0.001), (radius, 0.006)], 0.0012, material)
    return stand([_stem(rng, material), place(scoop, (radius * 1.5, 0, -0.006), scale=(1.5, 1, 1))])


def fork(rng: np.random.Generator) -> Model:
    material, (width, length) = (
        pick(rng, (steel, steel, plastic))(rng),
        rng.uniform((0.018, 0.045), (0.026, 0.065)),
    )
    tine = tube(
        curve([(0.012, 0, 0), (length * 0.7, 0, -0.001), (length, 0, 0.007)], 2), (0.0015, 0.0006), material
    )
    tines = repeat(
        place(tine, scale=(1, 1.4, 1)), np.linspace(-Y, Y, pick(rng, (3, 4, 4))) * (width / 2 - 0.002)
    )
    palm = place(box((0.02, width, 0.003), material, 0.001, 0.007), (0.01, 0, -0.0015))
    return stand([_stem(rng, material), palm, tines])


def knife(rng: np.random.Generator) -> Model:
    length, width, grip = rng.uniform((0.08, 0.008, 0.09), (0.2, 0.02, 0.12))
    outline = curve([(width, 0), (width, length * 0.75), (0, length)])
    blade = lathe(np.vstack([(0, 0), outline]), steel(rng), 4)
    handle = box((grip, 0.02, 0.013), pick(rng, (rubber, wood, plastic))(rng), 0.004, 0.008)
    return stand([place(blade, (grip / 2 - 0.003, 0.01 - width, 0.0065), QUARTER * Y, (0.07, 1, 1)), handle])
