"""Bottles, cans, jars and packets."""

from dataclasses import replace

import numpy as np

from assets.distractors.finishes import glass, matte, metal, plastic, printed, steel
from assets.model import Model
from assets.shapes import (
    QUARTER,
    X,
    box,
    circle,
    curve,
    cylinder,
    lathe,
    loft,
    place,
    projected,
    skin,
    sleeve,
    stand,
    tube,
)
from assets.textures.palette import between, pick, plain
from assets.textures.prints import barcode, headline, packaging, wrapper


def bottle(rng: np.random.Generator) -> Model:
    radius, height, neck, shoulder, slope = rng.uniform(
        (0.025, 0.14, 0.01, 0.5, 0.08), (0.045, 0.3, 0.015, 0.72, 0.2)
    )
    body = [(0, 0), (radius, 0), (radius, shoulder * height), (neck, (shoulder + slope) * height)]
    label = printed(rng, wrapper(rng))
    return [
        lathe(
            [*body, (neck, height), (0, height)],
            pick(rng, (plastic, plastic, glass, metal))(rng),
            bevel=0.012,
        ),
        sleeve(radius + 0.0004, rng.uniform(0.013, 0.03), shoulder * height - 0.013, label),
        cylinder(neck + 0.002, height - 0.012, height + rng.uniform(0.002, 0.012), plastic(rng), bevel=0.002),
    ]


def dispenser(rng: np.random.Generator) -> Model:
    """An oval bottle of soap or shampoo, with a pump or a flip cap."""
    radius, height, oval, waist = rng.uniform((0.028, 0.1, 0.5, 0.7), (0.045, 0.19, 0.9, 1))
    profile = [(0, 0), (radius, 0), (radius * waist, height), (0, height)]
    body = place(lathe(profile, printed(rng, packaging(rng)), bevel=0.012), scale=(1, oval, 1))
    top = plastic(rng)
    model = [projected(body), cylinder(0.013, height - 0.003, height + 0.02, top, bevel=0.002)]
    if rng.random() < 0.6:
        spout = [(0, 0, height), (0, 0, height + 0.045), (0.004, 0, height + 0.05), (0.04, 0, height + 0.045)]
        model.append(tube(curve(spout), (0.004, 0.006, 0.003), top))
    return model


def can(rng: np.random.Generator) -> Model:
    radius, height, taper = rng.uniform((0.026, 0.04, 0.8), (0.045, 0.16, 1))
    rim, tin = radius * taper, steel(rng)
    foot = [(0, 0.003), (rim - 0.003, 0.003), (rim - 0.002, 0), (rim, 0), (radius, 0.007)]
    lid = [(r, height - z) for r, z in reversed(foot)]
    tab = place(box((0.02, 0.011, 0.001), tin, corner=0.005), (0.006, 0, height - 0.003))
    label = sleeve(radius + 0.0003, 0.007, height - 0.007, printed(rng, wrapper(rng)))
    return [lathe(foot + lid, tin), label, tab]


def aerosol(rng: np.random.Generator) -> Model:
    radius, height = rng.uniform((0.02, 0.09), (0.033, 0.19))
    dome = [(0, 0), (radius, 0), (radius, height + 0.008), (0.01, height + 0.02), (0, height + 0.021)]
    cap = pick(rng, (0.007, radius))
    return [
        lathe(dome, steel(rng), bevel=0.004),
        sleeve(radius + 0.0003, 0.004, height, printed(rng, wrapper(rng))),
        cylinder(cap, height + 0.002, height + 0.038, plastic(rng), bevel=cap / 4),
    ]


def jar(rng: np.random.Generator) -> Model:
    radius, height, mouth = rng.uniform((0.028, 0.05, 0.75), (0.055, 0.14, 1))
    body = [(0, 0), (radius, 0), (radius, height - 0.006), (radius * mouth * 0.9, height), (0, height)]
    return [
        lathe(body, pick(rng, (plastic, plastic, plastic, glass))(rng), bevel=0.008),
        sleeve(radius + 0.0004, height * 0.18, height * 0.7, printed(rng, wrapper(rng))),
        cylinder(radius * mouth, height - 0.002, height + 0.014, pick(rng, (plastic, metal))(rng), 28, 0.002),
    ]


def carton(rng: np.random.Generator) -> Model:
    size = rng.uniform((0.05, 0.025, 0.06), (0.2, 0.09, 0.26))
    return stand([box(size, printed(rng, packaging(rng)), 0.001)], pick(rng, (0, -QUARTER)) * X)


def parcel(rng: np.random.Generator) -> Model:
    width, depth, height = rng.uniform((0.12, 0.09, 0.05), (0.3, 0.22, 0.16))
    card = plain(between(rng, (0.07, 0.35, 0.55), (0.1, 0.5, 0.78)), 256, 256)
    headline(rng, card, (0.1, 0.1, 0.6, 0.25), (0.15, 0.1, 0.08))
    barcode(rng, card, (0.55, 0.72, 0.9, 0.92))
    tape = place(box((width + 0.001, 0.04, height * 0.3), plastic(rng)), (0, 0, height * 0.7 + 0.0005))
    return [box((width, depth, height), replace(matte(rng), texture=card, recolour=False), 0.002), tape]


def snack_bag(rng: np.random.Generator) -> Model:
    width, height, puff = rng.uniform((0.03, 0.11, 0.012), (0.09, 0.24, 0.035))
    along = np.linspace(-1, 1, 21)[:, None]
    x, y = circle(28).T
    swell = puff * (1 - along**4) * (1 + 0.08 * rng.standard_normal((21, 28))) + 0.0004
    rings = np.dstack([x * (width - swell / 4), y * swell, along * height / 2 + 0 * x])
    return stand([projected(skin(rings, printed(rng, packaging(rng))))], -QUARTER * X)


def squeeze_tube(rng: np.random.Generator) -> Model:
    radius, length, cap = rng.uniform((0.012, 0.08, 0.6), (0.022, 0.16, 1))
    body = loft(
        circle(24, QUARTER), [(radius, z) for z in np.linspace(0, length, 8)], printed(rng, wrapper(rng))
    )
    x, y, z = body.vertices.T
    pinched = np.column_stack([x * (1 + 0.5 * z / length), y * (1.01 - (z / length) ** 1.5), z])
    lid = plastic(rng)
    ends = [cylinder(radius, -0.003, 0, lid), cylinder(radius * cap, -0.02, -0.002, lid, bevel=0.002)]
    return stand([replace(body, vertices=pinched), *ends], -QUARTER * X)
