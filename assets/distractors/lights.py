"""Lights, lit and unlit."""

import numpy as np

from assets.distractors.finishes import any_solid, casing, glow, matte, metal, plastic, rubber
from assets.model import Material, Model
from assets.shapes import X, Y, Z, curve, cylinder, ellipsoid, lathe, lay, place, stand, tube
from assets.textures.palette import BLACK, any_colour, pale, pick


def candle(rng: np.random.Generator) -> Model:
    radius, height = rng.uniform((0.012, 0.04), (0.04, 0.14))
    wax = [(0, 0), (radius, 0), (radius, height), (radius * 0.7, height - 0.004), (0, height - 0.004)]
    flame = lathe(
        [(0, 0), (0.004, 0.005), (0.003, 0.013), (0, 0.026)], Material((1, 0.72, 0.3), emission=4), 10
    )
    return [
        cylinder(radius * rng.uniform(1.2, 1.8), 0, 0.006, metal(rng), 28, 0.002),
        lathe(wax, plastic(rng, pick(rng, (pale, any_colour))(rng)), bevel=0.003),
        cylinder(0.0007, height - 0.005, height + 0.005, Material(BLACK), 5),
        *([place(flame, (height + 0.002) * Z)] if rng.random() < 0.6 else []),
    ]


def bulb(rng: np.random.Generator) -> Model:
    radius, height = rng.uniform((0.019, 0.07), (0.034, 0.095))
    globe = curve(
        [(0.012, 0), (0.013, 0.012), (radius * 1.1, height - radius * 1.4), (radius, height), (0, height)]
    )
    thread = [(0.0132 - 0.0014 * (step % 2), -0.02 + step * 0.002) for step in range(12)]
    return lay(
        [
            lathe(np.vstack([(0, 0), globe]), Material(pale(rng), roughness=0.15)),
            lathe([(0, -0.027), (0.005, -0.026), *thread, (0, 0.002)], metal(rng), 20),
        ]
    )


def lamp(rng: np.random.Generator) -> Model:
    height, reach, shade, tilt = rng.uniform((0.2, 0.05, 0.045, 0.3), (0.35, 0.14, 0.075, 1.3))
    paint, head = any_solid(rng), (reach, 0, height)
    neck = curve([(0, 0, 0.01), (rng.uniform(-0.06, 0), 0, height * 0.6), (0, 0, height + 0.04), head])
    outside = curve([(shade, -0.09), (shade * 0.9, -0.04), (0.02, -0.025), (0.02, 0.008), (0, 0.008)], 2)
    hood = lathe(np.vstack([(0, -0.04), (shade * 0.6, -0.05), (shade - 0.002, -0.09), outside]), paint)
    light = place(ellipsoid(0.021, glow(rng), 10), -0.07 * Z)
    return stand(
        [
            cylinder(rng.uniform(0.05, 0.075), 0, 0.018, paint, 28, 0.007),
            tube(neck, 0.005, metal(rng)),
            *(place(part, head, -tilt * Y) for part in (hood, light)),
        ]
    )


def torch(rng: np.random.Generator) -> Model:
    radius, length, flare = rng.uniform((0.011, 0.07, 1.3), (0.019, 0.15, 2))
    head, front = radius * flare, length + 0.04
    body = [(0, 0), (radius, 0), (radius, length), (head, length + 0.022), (head, front), (0, front)]
    lens = glow(rng) if rng.random() < 0.5 else metal(rng)
    return lay(
        [
            lathe(body, casing(rng), bevel=0.002),
            cylinder(head * 0.85, front - 0.002, front + 0.0005, lens, 18),
            cylinder(radius * 1.06, length * 0.15, length * 0.6, rubber(rng), bevel=0.001),
            place(ellipsoid((0.003, 0.005, 0.008), matte(rng), 12), radius * X + length * 0.8 * Z),
        ]
    )
