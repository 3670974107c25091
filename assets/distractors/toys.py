"""Toys and plain geometric solids."""

from collections.abc import Callable

import numpy as np

from assets.distractors.finishes import any_solid, fabric, plastic, printed, rubber
from assets.model import Material, Model, Part
from assets.shapes import (
    QUARTER,
    X,
    Z,
    box,
    circle,
    cylinder,
    ellipsoid,
    extrude,
    lathe,
    place,
    repeat,
    stand,
    torus,
)
from assets.textures.palette import pick, vivid
from assets.textures.patterns import any_pattern


def primitive(rng: np.random.Generator) -> Model:
    material = pick(rng, (any_solid, any_solid, fabric))(rng)
    solids: tuple[Callable[[], Part], ...] = (
        lambda: box((2, 2, 2), material, rng.uniform(0.02, 0.4)),
        lambda: ellipsoid(1, material, 32),
        lambda: cylinder(1, 0, 2, material, 32, 0.08),
        lambda: lathe([(0, 0), (1, 0), (0, 2)], material, 32, 0.05),
        lambda: lathe([(0, 0), (1, 0), (0, 2)], material, 4),
        lambda: extrude(circle(int(rng.integers(3, 9))), 2, material),
        lambda: torus(1, rng.uniform(0.15, 0.5), material, 32),
    )
    width, height = rng.uniform(0.018, 0.055, 2)
    return stand([place(pick(rng, solids)(), scale=(width, width, height))])


def ball(rng: np.random.Generator) -> Model:
    cover = printed(rng, any_pattern(rng, 256)) if rng.random() < 0.7 else plastic(rng, vivid(rng))
    return stand([ellipsoid(rng.uniform(0.02, 0.1), cover, 36)], rng.normal(size=3))


def toy_bricks(rng: np.random.Generator) -> Model:
    pitch, colours = pick(rng, (0.008, 0.016)), [plastic(rng, vivid(rng)) for _ in range(3)]
    model: Model = []
    for level in range(rng.integers(1, 5)):
        colour, counts = pick(rng, colours), (pick(rng, (2, 4, 4)), pick(rng, (2, 2, 4)))
        grid = np.indices((*counts, 1)).reshape(3, -1).T
        studs = repeat(cylinder(0.3, 1.1, 1.4, colour, 10), grid - grid.mean(axis=0))
        at = np.array([rng.integers(2), rng.integers(2), 1.2 * level]) * pitch
        model += [place(part, at, scale=pitch) for part in (box((*counts, 1.19), colour), studs)]
    return stand(model)


def toy_car(rng: np.random.Generator) -> Model:
    length, width, height, cabin, wheel = rng.uniform(
        (0.07, 0.38, 0.14, 0.35, 0.09), (0.18, 0.5, 0.22, 0.65, 0.14)
    )
    paint, back = plastic(rng, vivid(rng)), rng.uniform(-0.15, 0.12)
    windows = box((cabin, width * 0.85, 0.17), Material((0.1, 0.14, 0.18), roughness=0.1), 0.03, 0.08)
    tyre = place(cylinder(wheel, -0.04, 0.04, rubber(rng), 18, 0.02), turn=QUARTER * X)
    model = [
        box((1, width, height), paint, 0.06, 0.1),
        place(windows, (back, 0, height - 0.03)),
        place(box((cabin * 0.95, width * 0.85, 0.03), paint, 0.012, 0.07), back * X + (height + 0.125) * Z),
        repeat(tyre, [(x, y * width, 0.02) for x in (-0.3, 0.3) for y in (-0.48, 0.48)]),
    ]
    return stand([place(part, scale=length) for part in model])


def skittle(rng: np.random.Generator) -> Model:
    """A turned piece, such as a chessman or a pepper mill."""
    height, knots = rng.uniform(0.06, 0.22), int(rng.integers(4, 8))
    radii = height * rng.uniform(0.06, 0.2, knots)
    radii[0] = radii.max()
    profile = [(0, 0), *zip(radii, np.linspace(0, height, knots), strict=True), (0, height * 1.05)]
    return [lathe(profile, any_solid(rng), 28, height / 12)]
