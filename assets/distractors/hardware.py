"""Hand tools and machine parts."""

import numpy as np

from assets.distractors.finishes import any_solid, matte, metal, plastic, rubber, steel, wood
from assets.model import Model
from assets.shapes import (
    QUARTER,
    X,
    Y,
    Z,
    box,
    circle,
    curve,
    cylinder,
    extrude,
    lathe,
    lay,
    loft,
    place,
    repeat,
    stand,
    torus,
    tube,
)
from assets.textures.palette import pick


def screwdriver(rng: np.random.Generator) -> Model:
    radius, grip, shaft, waist = rng.uniform((0.009, 0.07, 0.05, 0.55), (0.016, 0.11, 0.15, 0.9))
    profile = curve(
        np.array([(0, 0), (1, 0), (1.05, 0.5), (waist, 0.8), (1.1, 0.98), (0, 1)]) * (radius, grip), 2
    )
    flutes = circle(36) * (1 + rng.uniform(0, 0.07) * np.cos(np.arange(36) * np.pi / 3))[:, None]
    rod = [(0, grip - 0.005), (0.003, grip - 0.005), (0.003, grip + shaft), (0, grip + shaft + 0.008)]
    band = cylinder(radius * 1.06, grip * 0.25, grip * rng.uniform(0.3, 0.5), rubber(rng), bevel=0.002)
    return lay([loft(flutes, profile, plastic(rng)), lathe(rod, steel(rng), 12), band])


def hammer(rng: np.random.Generator) -> Model:
    length, head, claw = rng.uniform((0.22, 0.011, 0), (0.32, 0.017, 0.03))
    iron = pick(rng, (steel, rubber))(rng)
    shaft = tube(
        np.linspace((0, 0, 0), (length, 0, 0), 8),
        (0.014, 0.015, 0.01, 0.011),
        pick(rng, (wood, plastic))(rng),
        14,
    )
    peen = tube(
        curve([(length, 0, 0), (length, 0.035, 0), (length - claw, 0.065, 0)]),
        (head, head * 0.8, 0.002),
        iron,
    )
    face = place(cylinder(head, 0, 0.05, iron, 16, 0.002), length * X, QUARTER * X)
    eye = place(box((2.2 * head, 0.034, 2.2 * head), iron, 0.003), (length, 0, -1.1 * head))
    return stand([place(shaft, scale=(1, 1, 0.75)), peen, face, eye])


def spanner(rng: np.random.Generator) -> Model:
    length, iron = rng.uniform(0.1, 0.22), steel(rng)
    jaw = length * rng.uniform(0.06, 0.085)
    arc = np.column_stack([circle(20)[3:18] * jaw, np.zeros(15)])
    open_end = tube(arc, jaw * np.array([0.2, 0.42, 0.5, 0.42, 0.2]), iron)
    return stand(
        [
            place(box((length, jaw * 1.15, jaw * 0.3), iron, 0.001), -jaw * 0.15 * Z),
            place(open_end, (length / 2 + jaw * 0.7) * X, rng.uniform(0, 0.3) * Z, (1, 1, 0.55)),
            place(torus(jaw * 0.85, jaw * 0.28, iron), -(length / 2 + jaw * 0.7) * X),
        ]
    )


def pliers(rng: np.random.Generator) -> Model:
    grip, nose, spread = rng.uniform((0.09, 0.03, 0.018), (0.13, 0.065, 0.035))
    iron, sheath = steel(rng), plastic(rng)
    arm = curve(
        [(0, 0, 0), (-0.03, spread * 0.8, 0), (-grip * 0.7, spread * 1.1, 0), (-grip, spread * 0.85, 0)]
    )
    half = [
        tube(arm[:9], 0.0045, iron),
        tube(arm[7:], (0.007, 0.006, 0.0065, 0.005), sheath),
        tube([(0, -0.005, 0), (nose / 2, -0.006, 0), (nose, -0.003, 0)], (0.007, 0.005, 0.002), iron),
    ]
    pivot = cylinder(0.011, -0.006, 0.006, iron, bevel=0.001)
    return stand([pivot, *half, *(place(part, turn=np.pi * X) for part in half)])


def brush(rng: np.random.Generator) -> Model:
    width, length, hair = rng.uniform((0.02, 0.11, 0.03), (0.07, 0.16, 0.05))
    profile = curve(
        [(0, 0), (0.013, 0), (0.009, length * 0.7), (width / 2, length * 0.85), (width / 2, length)], 2
    )
    handle = lathe(np.vstack([profile, (0, length)]), pick(rng, (wood, plastic))(rng), 16)
    ferrule = place(box((0.014, width + 0.002, 0.025), metal(rng), corner=0.006), (length - 0.003) * Z)
    tuft = tube([(0, 0, length), (0, 0, length + 0.022 + hair)], (0.0035, 0.0022), matte(rng), 6)
    tufts = repeat(
        tuft,
        [
            (x, y, rng.uniform(0, 0.003))
            for x in (-0.002, 0.002)
            for y in np.linspace(-1, 1, 16) * (width / 2 - 0.003)
        ],
    )
    return lay([place(handle, scale=(0.012 / max(width, 0.026), 1, 1)), ferrule, tufts])


def bolt(rng: np.random.Generator) -> Model:
    radius, turns, iron = rng.uniform(0.004, 0.009), int(rng.integers(10, 28)), metal(rng)
    thread = [(radius * (0.8 if step % 2 else 1), step * radius / 7) for step in range(2 * turns)]
    length = thread[-1][1]
    head = cylinder(radius * 1.8, -radius * 1.2, 0, iron, 6)
    nut = place(head, rng.uniform(0, length) * Z, rng.uniform(0, 1) * Z)
    return lay([lathe([(0, 0), *thread, (0, length)], iron, 14), head, nut])


def gear(rng: np.random.Generator) -> Model:
    teeth, material = int(rng.integers(9, 28)), pick(rng, (metal, plastic))(rng)
    radius, height, bore = rng.uniform((0.02, 0.005, 0.2), (0.06, 0.02, 0.5))
    outline = circle(4 * teeth) * radius * np.tile([1, 1, 1 - 2.5 / teeth, 1 - 2.5 / teeth], teeth)[:, None]
    hub = place(torus(radius * bore, radius * 0.1, material), height * Z)
    return stand([extrude(outline, height, material), hub])


def mechanism(rng: np.random.Generator) -> Model:
    """A casting with bosses, rods and brackets, like a clamp, a motor or a small appliance."""
    size = rng.uniform((0.06, 0.04, 0.025), (0.15, 0.09, 0.08))
    paint, fittings = any_solid(rng), (steel(rng), rubber(rng))
    model = [box(size, paint, rng.uniform(0.002, 0.012), rng.uniform(0, 0.03))]
    for _ in range(rng.integers(3, 7)):
        material, (radius, length) = (
            pick(rng, (paint, paint, *fittings)),
            rng.uniform((0.005, 0.025), (0.025, 0.07)),
        )
        if rng.random() < 0.6:
            piece = cylinder(radius, 0, length, material, 18, 0.003)
        else:
            piece = box((2 * radius, rng.uniform(0.006, 0.04), length), material, 0.003)
        root = size * rng.uniform((-0.3, -0.25, 0.35), (0.3, 0.25, 0.75))
        outward = pick(rng, (X, -X, Y, -Y, Z, Z))
        # Rooted just under the surface, so that the casting does not swallow it.
        surface = size * (outward / 2 + Z / 2) - 0.012 * outward
        model.append(place(piece, np.where(outward, surface, root), QUARTER * np.cross(Z, outward)))
    return stand(model)
