"""Fruit, plants, stones, figurines and cloth: the lumpy shapes that a scanned object could be taken for."""

from dataclasses import replace

import numpy as np

from assets.distractors.finishes import ceramic, fabric, matte, plastic, rubber
from assets.distractors.tableware import vessel
from assets.model import Colour, Floats, Material, Model, Part
from assets.shapes import Y, Z, curve, cylinder, ellipsoid, lathe, place, projected, sheet, stand, tube, unit
from assets.textures import natural
from assets.textures.noise import clouds, noise
from assets.textures.palette import BLACK, between, pick, ramp, vivid

STALK = Material((0.3, 0.21, 0.1), roughness=0.8)


def _lumpy(rng: np.random.Generator, part: Part, amount: float, frequency: float) -> Part:
    """Swells and dents a part that surrounds the origin."""
    phases = unit(part.vertices) @ rng.normal(0, frequency, (3, 12)) + rng.uniform(0, 7, 12)
    return replace(part, vertices=part.vertices * np.exp(amount / 2.5 * np.sin(phases).sum(axis=1))[:, None])


def _blob(centres: Floats, radii: Floats, material: Material) -> Part:
    """A smooth skin drawn tight over some balls and the origin."""
    ball = ellipsoid(1, material, 48)
    directions = unit(ball.vertices)
    closeness = directions @ unit(centres).T
    distances = np.linalg.norm(centres, axis=1)
    reaches = (distances + radii) * np.exp((closeness - 1) * (distances / radii) * 2.2)
    return replace(ball, vertices=directions * ((reaches**5).sum(axis=1) ** 0.2)[:, None])


def _peel(rng: np.random.Generator, first: Colour, second: Colour) -> Material:
    blush = ramp(rng.uniform(0.1, 0.7) + 0.22 * clouds(rng, 64, 2, 0.65), [first, second])
    return Material(texture=blush, roughness=rng.uniform(0.28, 0.5))


def fruit(rng: np.random.Generator) -> Model:
    """An apple, an orange, a lemon, a pear or a tomato."""
    apple = [(0, 0.15), (0.5, -0.05), (1.05, 0.7), (1.05, 1.6), (0.45, 1.95), (0, 1.6)]
    round_ = [(0, 0), (0.55, 0), (1.05, 0.6), (1.05, 1.3), (0.55, 1.85), (0, 1.85)]
    lemon = [(0, 0), (0.15, 0.15), (0.85, 0.6), (0.85, 1.6), (0.15, 2.05), (0, 2.25)]
    pear = [(0, 0.05), (0.8, -0.05), (1.1, 1), (0.45, 1.7), (0.4, 2.5), (0, 2.5)]
    profile, colours = pick(
        rng,
        (
            (apple, ((0.62, 0.07, 0.08), (0.82, 0.55, 0.2))),
            (apple, ((0.45, 0.65, 0.13), (0.72, 0.76, 0.25))),
            (round_, ((0.93, 0.45, 0.04), (0.95, 0.58, 0.08))),
            (round_, ((0.75, 0.09, 0.05), (0.85, 0.22, 0.07))),
            (lemon, ((0.93, 0.82, 0.12), (0.8, 0.78, 0.15))),
            (pear, ((0.62, 0.68, 0.2), (0.68, 0.5, 0.2))),
        ),
    )
    radius, top = rng.uniform(0.028, 0.042), profile[-1][1]
    flesh = _lumpy(rng, lathe(curve(profile) - (0, 0.9), _peel(rng, *colours)), 0.02, 1.5)
    stalk = tube([(0, 0, top - 1.1), (0.02, 0, top - 0.8), (0.1, 0, top - 0.5)], 0.04, STALK, 6)
    parts = [flesh, stalk] if profile in (apple, pear) else [flesh]
    return stand([place(part, scale=radius) for part in parts], np.pi / 2 * Y * (profile is lemon))


def banana(rng: np.random.Generator) -> Model:
    length, bend, girth = rng.uniform((0.15, 0.03, 0.015), (0.21, 0.08, 0.02))
    path = curve([(0, 0, 0), (length * 0.2, -bend, 0), (length * 0.75, -bend, 0), (length, 0.01, 0)])
    peel = _peel(rng, (0.92, 0.78, 0.18), between(rng, (0.1, 0.75, 0.6), (0.2, 0.85, 0.8)))
    return stand(
        [
            tube(path, girth * np.array([0.25, 0.85, 1, 1, 1, 1, 0.95, 0.7, 0.28]), peel),
            tube(path[-2:] + (path[-1] - path[-2]) * 0.8, girth * 0.25, STALK),
        ]
    )


def rock(rng: np.random.Generator) -> Model:
    stone = Material(
        texture=pick(rng, (natural.concrete, natural.granite, natural.soil))(rng, 128), roughness=0.85
    )
    ball = ellipsoid(rng.uniform((0.025, 0.025, 0.015), (0.07, 0.05, 0.04)), stone, 36)
    return stand([projected(_lumpy(rng, _lumpy(rng, ball, 0.12, 1.5), 0.025, 6))])


def figurine(rng: np.random.Generator) -> Model:
    """A moulded lump of one colour, the same on its left and right."""
    half = unit(rng.normal(size=(rng.integers(3, 8), 3))) * rng.uniform(0.018, 0.04)
    half *= rng.uniform(0.6, 1.3, (len(half), 1))
    radii = rng.uniform(0.006, 0.018, len(half))
    centres = np.vstack([half, half * (-1, 1, 1), 0.002 * Z])
    material = pick(rng, (plastic, matte, ceramic))(rng)
    lump = _blob(centres, np.r_[radii, radii, 0.02], material)
    return stand([place(_lumpy(rng, lump, 0.025, 4), scale=rng.uniform(0.8, 1.5, 3))])


def plush(rng: np.random.Generator) -> Model:
    """A sitting soft toy."""
    belly, head, ear, limb = rng.uniform((0.8, 0.6, 0.25, 0.6), (1.1, 0.95, 0.7, 0.95))
    fur, patch, bead = pick(rng, (matte, matte, fabric))(rng), matte(rng), Material(BLACK, roughness=0.2)
    face = 0.9 + head * 0.7

    def pad(radii: Floats | tuple[float, ...], at: tuple[float, ...], material: Material, sides: int) -> Part:
        return place(_lumpy(rng, ellipsoid(radii, material, sides), 0.03, 2), at)

    model = [
        pad((belly, belly * 0.85, 1.15), (0, 0, 0), fur, 22),
        pad((head, head * 0.9, head * 0.88), (0, 0, face), fur, 22),
        pad((head * 0.42, head * 0.4, head * 0.32), (0, -head * 0.75, face - head * 0.2), patch, 14),
    ]
    for side in (-1, 1):
        model += [
            pad((0.25, 0.13, ear), (side * head * 0.6, 0, face + head * 0.6 + ear / 2), fur, 14),
            pad((0.09, 0.09, 0.09), (side * head * 0.35, -head * 0.8, face + head * 0.2), bead, 10),
            pad((0.36, limb, 0.36), (side * belly * 0.6, -0.65, -0.8), fur, 14),
            pad((0.28, limb * 0.8, 0.3), (side * belly * 0.9, -0.35, 0.35), fur, 14),
        ]
    size = rng.uniform(0.03, 0.06)
    return stand([place(part, scale=size) for part in model])


def plant(rng: np.random.Generator) -> Model:
    radius, height, length, width = rng.uniform((0.035, 0.06, 0.08, 0.006), (0.06, 0.1, 0.2, 0.022))
    green = Material(between(rng, (0.22, 0.5, 0.25), (0.38, 0.8, 0.55)), roughness=0.4)
    along, across = np.meshgrid(np.linspace(0, 1, 10), np.linspace(-1, 1, 3), indexing="ij")
    breadth = width * (np.sin(np.pi * along**1.3) + 0.06) * across
    model = [
        vessel([(radius * 0.7, 0), (radius * 0.85, height / 2), (radius, height)], 0.004, ceramic(rng)),
        cylinder(radius * 0.88, height * 0.7, height * 0.85, rubber(rng)),
    ]
    for index in range(rng.integers(8, 18)):
        droop = rng.uniform(0.1, 0.9)
        rise = length * (along - 0.75 * droop * along**2.5) + 0.4 * np.abs(breadth)
        leaf = sheet(np.dstack([length * droop * along**1.5, breadth, rise]), green)
        model.append(place(leaf, height * 0.8 * Z, 2.4 * index * Z, rng.uniform(0.7, 1)))
    return model


def cloth(rng: np.random.Generator) -> Model:
    """A rumpled towel or napkin."""
    width, aspect, rumple = rng.uniform((0.12, 0.6, 0.03), (0.3, 1, 0.08))
    x, y = np.meshgrid(np.linspace(0, 1, 32), np.linspace(0, aspect, 32))
    folds = np.sin(2.2 * noise(rng, 32, 2, 4) + 9 * x) + 0.6 * noise(rng, 32, 4, 4)
    drift = [0.04 * noise(rng, 32, 4, 4) for _ in range(2)]
    points = np.dstack([x + drift[0], y + drift[1], rumple * folds]) * width
    return stand([sheet(points, pick(rng, (fabric, fabric, matte))(rng))])


def doughnut(rng: np.random.Generator) -> Model:
    radius, girth = rng.uniform((0.026, 0.013), (0.036, 0.018))
    angles = np.linspace(-np.pi / 2, 3 * np.pi / 2, 17)
    section = np.column_stack([radius + girth * np.cos(angles), girth * np.sin(angles)])
    dough = lathe(section, _peel(rng, (0.8, 0.58, 0.3), (0.62, 0.38, 0.16)))
    icing = lathe(section * (1, 0.85) + (0, girth * 0.35), plastic(rng, vivid(rng)))
    return stand([_lumpy(rng, part, 0.015, 2.5) for part in (dough, icing)])
