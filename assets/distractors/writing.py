"""Pens, pencils and markers that a detector must not take for the whiteboard marker."""

import numpy as np

from assets.distractors.finishes import metal, plastic, printed
from assets.model import Colour, Material, Model, Part
from assets.shapes import curve, cylinder, lathe, lay, lengthwise, place, sleeve, tube
from assets.textures.palette import BLACK, any_colour, between, dark, legible_on, pale, pick, vivid
from assets.textures.prints import imprint


def _shaft(rng: np.random.Generator, colour: Colour, radius: float, length: float, sides: int = 20) -> Part:
    ink = printed(rng, imprint(rng, colour, legible_on(colour)))
    return lengthwise(sleeve(radius, 0, length, ink, sides))


def _clip(radius: float, root: float, end: float, material: Material) -> Part:
    path = [(0, -0.8 * radius, root), (0, -radius - 0.003, root), (0, -radius - 0.001, end)]
    return place(tube(curve(path, 2), 0.0009, material, 10), scale=(2, 1, 1))


def pen(rng: np.random.Generator) -> Model:
    radius, length, grip = rng.uniform((0.0038, 0.085, 0.018), (0.006, 0.105, 0.035))
    trim, steel = plastic(rng), metal(rng)
    nose = [
        (0, length + grip),
        (radius, length + grip),
        (0.0012, length + grip + 0.014),
        (0, length + grip + 0.017),
    ]
    return lay(
        [
            _shaft(rng, any_colour(rng), radius, length),
            cylinder(radius * rng.uniform(1.03, 1.25), length, length + grip, trim, 20, 0.001),
            lathe(nose, pick(rng, (steel, trim)), 20, 0.002),
            cylinder(radius * 1.04, -0.005, 0.001, trim, 20, 0.001),
            cylinder(radius * 0.55, -rng.uniform(0.006, 0.016), 0, steel, 12, 0.0006),
            _clip(radius, 0, rng.uniform(0.03, 0.045), pick(rng, (steel, trim))),
        ]
    )


def pencil(rng: np.random.Generator) -> Model:
    radius, length = rng.uniform((0.0035, 0.08), (0.0048, 0.165))
    sides, colour = pick(rng, (6, 6, 16)), pick(rng, ((0.93, 0.7, 0.1), vivid(rng), any_colour(rng)))
    cedar = Material(between(rng, (0.07, 0.3, 0.75), (0.1, 0.42, 0.88)), roughness=0.8)
    end = plastic(rng, pick(rng, (BLACK, colour)))
    point = [(radius / 4, length + 0.015), (0, length + 0.02)]
    model = [
        _shaft(rng, colour, radius, length, sides),
        lathe([(0, length), (radius, length), point[0], (0, length + 0.015)], cedar, sides),
        lathe([(0, length + 0.015), *point], end, sides),
        cylinder(radius, -0.004, 0, end, sides, 0.001),
    ]
    if rng.random() < 0.5:
        model[-1] = cylinder(radius * 0.95, -0.016, 0, end, 16, 0.0015)
        model.append(cylinder(radius * 1.04, -0.009, 0.002, metal(rng), 16))
    return lay(model)


def other_marker(rng: np.random.Generator) -> Model:
    """A slim felt pen, a flat highlighter or a stout paint marker, always with a long, clipped cap."""
    radius, length, flatness, ink, body = pick(
        rng,
        (
            (0.0058, 0.095, 1.0, any_colour(rng), between(rng, (0, 0, 0.55), (1, 0.04, 0.75))),
            (0.005, 0.12, 1.0, vivid(rng), pick(rng, (pale, dark, vivid))(rng)),
            (0.0125, 0.075, 0.6, dark(rng), between(rng, (0.06, 0.75, 0.9), (0.25, 0.95, 1))),
            (0.012, 0.08, 1.0, any_colour(rng), between(rng, (0, 0, 0.3), (1, 0.1, 0.7))),
        ),
    )
    radius, length = radius * rng.uniform(0.9, 1.12), length * rng.uniform(0.92, 1.08)
    cap, top = plastic(rng, ink), length + rng.uniform(0.036, 0.05)
    outline = [(0, length), (radius * 1.08, length), (radius * rng.uniform(0.65, 1), top), (0, top)]
    model = [
        _shaft(rng, body, radius, length),
        lathe(outline, cap, 20, radius * rng.uniform(0.15, 0.6)),
        cylinder(radius * 1.02, -rng.uniform(0.003, 0.01), 0.001, cap, 20, 0.002),
    ]
    flattened = [place(part, scale=(flatness, 1, 1)) for part in model]
    return lay([*flattened, _clip(radius * 0.85, top - 0.008, length - 0.003, cap)])
