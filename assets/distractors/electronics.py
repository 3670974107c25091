"""Gadgets and their cables."""

from dataclasses import replace

import numpy as np

from assets.distractors.finishes import casing, metal, plastic, printed, rubber, steel
from assets.model import Material, Model, Part
from assets.shapes import (
    QUARTER,
    X,
    Y,
    Z,
    box,
    circle,
    curve,
    cylinder,
    ellipsoid,
    lathe,
    lay,
    lengthwise,
    loft,
    place,
    repeat,
    sleeve,
    stand,
    torus,
    tube,
)
from assets.textures.palette import BLACK, any_colour, legible_on, pick
from assets.textures.patterns import artwork
from assets.textures.prints import imprint, page


def _screen(rng: np.random.Generator, width: float, height: float) -> Part:
    shown = Material(texture=pick(rng, (artwork, page))(rng, 128), roughness=0.15, emission=0.7)
    return box((width, height, 0.0004), shown if rng.random() < 0.35 else Material(BLACK, roughness=0.1))


def _keys(material: Material, columns: int, rows: int, pitch: float, sides: int = 4) -> Part:
    """A centred grid of square or round buttons."""
    outline = circle(sides, np.pi / 4) * pitch * (0.6 if sides == 4 else 0.36)
    key = loft(outline, [(0, 0), (1, 0), (0.85, pitch / 4), (0, pitch / 4)], material)
    grid = np.indices((columns, rows, 1)).reshape(3, -1).T
    return repeat(key, (grid - grid.mean(axis=0)) * pitch)


def phone(rng: np.random.Generator) -> Model:
    width, aspect, thickness, bezel = rng.uniform((0.06, 1.5, 0.007, 0.006), (0.11, 2.1, 0.011, 0.014))
    body = box((width, width * aspect, thickness), casing(rng), 0.003, 0.011)
    return [body, place(_screen(rng, width - 0.008, width * aspect - 2 * bezel), thickness * Z)]


def keyboard(rng: np.random.Generator) -> Model:
    columns, rows = int(rng.integers(12, 21)), int(rng.integers(4, 6))
    thickness, margin = rng.uniform((0.008, 0.008), (0.02, 0.03))
    keys = casing(rng)
    base = box((columns * 0.019 + margin, (rows + 1) * 0.019 + margin, thickness), casing(rng), 0.003, 0.008)
    bottom_row = (0, -rows * 0.0095, thickness)
    return [
        base,
        place(_keys(keys, columns, rows, 0.019), (0, 0.0095, thickness)),
        place(_keys(keys, 3, 1, 0.019), bottom_row, scale=(columns / 3, 1, 1)),
    ]


def remote(rng: np.random.Generator) -> Model:
    columns, rows = int(rng.integers(3, 5)), int(rng.integers(5, 10))
    pitch, thickness = rng.uniform((0.01, 0.012), (0.014, 0.022))
    width, length, accent = (columns + 0.8) * pitch, rows * pitch + 0.06, plastic(rng)
    return [
        box((width, length, thickness), casing(rng), 0.004, rng.uniform(0.006, 0.02)),
        place(_keys(casing(rng), columns, rows, pitch, pick(rng, (4, 10))), (0, -0.018, thickness - 0.0005)),
        place(torus(0.011, 0.003, accent), (0, length / 2 - 0.025, thickness)),
    ]


def calculator(rng: np.random.Generator) -> Model:
    columns, rows = int(rng.integers(4, 6)), int(rng.integers(4, 8))
    pitch, thickness = rng.uniform((0.013, 0.009), (0.021, 0.016))
    display = box((columns * pitch, 0.02, 0.0005), Material((0.52, 0.57, 0.48), roughness=0.2))
    return [
        box((columns * pitch + 0.012, rows * pitch + 0.045, thickness), casing(rng), 0.003, 0.007),
        place(_keys(casing(rng), columns, rows, pitch), (0, -0.015, thickness)),
        place(display, (0, rows * pitch / 2 + 0.003, thickness)),
    ]


def laptop(rng: np.random.Generator) -> Model:
    width, depth, opening = rng.uniform((0.28, 0.2, 1.5), (0.36, 0.24, 2.2))
    shell = pick(rng, (casing, steel))(rng)
    lid = [
        box((width, depth, 0.006), shell, 0.002, 0.01),
        place(_screen(rng, width - 0.02, depth - 0.03), 0.006 * Z),
    ]
    hinged = [place(place(part, depth / 2 * Y), (0, depth / 2, 0.008), (np.pi - opening) * X) for part in lid]
    keys = place(_keys(rubber(rng), 14, 5, width / 15.5), (0, 0.03, 0.014), scale=(1, 1, 0.4))
    return stand([box((width, depth, 0.014), shell, 0.003, 0.01), keys, *hinged])


def mouse(rng: np.random.Generator) -> Model:
    radii = rng.uniform((0.027, 0.048, 0.026), (0.035, 0.062, 0.038))
    dome = ellipsoid(radii, casing(rng), 28)
    x, y, z = dome.vertices.T
    shell = replace(dome, vertices=np.column_stack([x * (1 - 2 * y), y, np.maximum(z, z / 5)]))
    wheel = place(
        cylinder(0.01, -0.003, 0.003, rubber(rng), 16, 0.001), radii * (0, 0.5, 0.86) - 0.007 * Z, QUARTER * Y
    )
    return stand([shell, wheel])


def camera(rng: np.random.Generator) -> Model:
    width, depth, height, reach = rng.uniform((0.09, 0.025, 0.055, 0.01), (0.13, 0.05, 0.08, 0.06))
    body, trim, radius = casing(rng), steel(rng), height * 0.4
    lens = [
        cylinder(radius, 0, reach, rubber(rng), bevel=0.002),
        place(torus(radius * 0.9, 0.003, trim), reach * Z),
        place(ellipsoid((radius * 0.7, radius * 0.7, 0.004), Material(BLACK, roughness=0.05)), reach * Z),
    ]
    return [
        box((width, depth, height), body, 0.005, 0.01),
        place(cylinder(0.007, height - 0.001, height + 0.004, trim, 16), -width * 0.33 * X),
        *(place(part, (width * 0.1, -depth / 2, height / 2), QUARTER * X) for part in lens),
    ]


def headphones(rng: np.random.Generator) -> Model:
    span, cup, band = rng.uniform((0.06, 0.028, 2), (0.085, 0.045, 4))
    shell, pad = casing(rng), rubber(rng)
    arch = np.column_stack([circle(40)[:21] * (span, 0.11), np.zeros(21)])
    ear = [cylinder(cup, -0.01, 0.008, shell, bevel=0.006), place(torus(cup * 0.72, 0.01, pad), -0.014 * Z)]
    ears = [place(part, (side * span, -0.015, 0), side * QUARTER * Y) for side in (-1, 1) for part in ear]
    return stand([place(tube(arch, 0.004, shell), scale=(1, 1, band)), *ears])


def battery(rng: np.random.Generator) -> Model:
    radius, length = np.multiply(
        pick(rng, ((0.007, 0.05), (0.013, 0.05), (0.017, 0.061))), rng.uniform(0.95, 1.05)
    )
    ground = any_colour(rng)
    jacket = printed(rng, imprint(rng, ground, legible_on(ground)))
    core = [(0, 0), (radius, 0), (radius, length), (radius / 3, length), (radius / 3, length + 0.0015)]
    body = lathe([*core, (0, length + 0.0015)], metal(rng), bevel=0.0006)
    return lay([body, lengthwise(sleeve(radius + 0.0001, 0.001, length * rng.uniform(0.65, 0.98), jacket))])


def cable(rng: np.random.Generator) -> Model:
    radius, spread, turn = rng.uniform((0.0016, 0.04, 0.6), (0.004, 0.1, 1.4))
    steps = np.arange(rng.integers(9, 19))
    reach = spread * rng.uniform(0.5, 1.3, len(steps))
    loops = [reach * np.cos(turn * steps) + steps * rng.uniform(0, 0.012), reach * np.sin(turn * steps)]
    path = curve(np.column_stack([*loops, steps * radius / 2]))
    sheath, contact = casing(rng), steel(rng)
    model = [tube(path, radius, sheath)]
    for end, previous in (path[[0, 1]], path[[-1, -2]]):
        outward = (end - previous) / np.linalg.norm(end - previous)
        model.append(
            tube(end + np.outer((0, 0.008, 0.028), outward), (radius, radius * 2, radius * 2), sheath)
        )
        model.append(tube([end, end + 0.04 * outward], radius, contact))
    return stand(model)
