"""Books, paper and the things on a desk."""

from dataclasses import replace

import numpy as np

from assets.distractors.finishes import casing, matte, plastic, printed, steel
from assets.model import Material, Model
from assets.shapes import X, Y, Z, box, curve, extrude, lathe, place, sheet, stand, torus, tube
from assets.textures.lettering import fill
from assets.textures.noise import noise
from assets.textures.palette import BLACK, any_colour, pale, pick, plain, ramp
from assets.textures.prints import packaging, page


def book(rng: np.random.Generator) -> Model:
    width, aspect, thickness, board = rng.uniform((0.11, 1.2, 0.01, 0.0006), (0.21, 1.6, 0.045, 0.003))
    cover, height = printed(rng, packaging(rng)), width * aspect
    leaves = Material(
        texture=ramp(0.7 + 0.2 * noise(rng, 32, 1, 16), [(0.6, 0.57, 0.5), pale(rng)]), roughness=0.9
    )
    block = box((width - 2 * board, height - 2 * board, thickness - 2 * board), leaves)
    spine = box((0.006, height + 0.0004, thickness + 0.0004), plastic(rng), 0.002)
    return stand(
        [
            *(place(box((width, height, board), cover), z * Z) for z in (0, thickness - board)),
            place(block, board * Z),
            place(spine, (-width / 2, 0, -0.0002)),
        ]
    )


def paper(rng: np.random.Generator) -> Model:
    """A page or a leaflet, curled and perhaps crumpled."""
    width, curl, crumple = rng.uniform(0.08, 0.21), rng.uniform(0, 0.5), pick(rng, (0.001, 0.003, 0.015))
    x, y = np.meshgrid(np.linspace(-0.5, 0.5, 16), np.linspace(-0.7, 0.7, 16))
    z = curl * np.abs(x + rng.uniform(-0.4, 0.4) * y) ** 2.5 + crumple * rng.standard_normal(x.shape)
    print_ = Material(texture=pick(rng, (page, page, packaging))(rng, 256), roughness=0.7, recolour=True)
    return stand([sheet(np.dstack([x, y, z]) * width, print_)])


def tape(rng: np.random.Generator) -> Model:
    core, wound, width = rng.uniform((0.014, 0.005, 0.012), (0.038, 0.02, 0.05))
    rings = (
        (core, core + 0.002, matte(rng, (0.72, 0.62, 0.48))),
        (core + 0.002, core + 0.002 + wound, plastic(rng)),
    )
    return [
        lathe([(inner, 0), (outer, 0), (outer, width), (inner, width), (inner, 0)], material, 40)
        for inner, outer, material in rings
    ]


def scissors(rng: np.random.Generator) -> Model:
    length, opening, loop = rng.uniform((0.06, 0.02, 0.011), (0.11, 0.4, 0.016))
    grip, edge = plastic(rng), steel(rng)
    blade = extrude(
        [(-0.025, -0.003), (0, -0.007), (length, 0), (length * 0.7, 0.005), (-0.025, 0.004)], 0.0018, edge
    )
    neck = tube([(-0.015, 0, 0), (-0.042, loop * 0.7, 0)], 0.0045, grip)
    ring = place(torus(loop, 0.0038, grip), (-0.038 - loop * 1.5, loop + 0.002, 0), scale=(1.5, 1, 1))
    half = [place(part, turn=-opening * Z) for part in (blade, neck, ring)]
    return stand(half + [place(part, turn=np.pi * X) for part in half])


def stapler(rng: np.random.Generator) -> Model:
    length, width, gape = rng.uniform((0.08, 0.022, 0.05), (0.16, 0.036, 0.2))
    shell, rail = casing(rng), steel(rng)
    arm = [
        place(box((length * 0.92, width * 0.55, 0.01), rail), (length * 0.48, 0, -0.007)),
        place(box((length, width * 0.9, 0.016), shell, 0.006, 0.012), (length / 2, 0, 0)),
    ]
    return stand(
        [
            place(box((length, width, 0.009), shell, 0.003, 0.012), length / 2 * X),
            place(box((0.022, width * 0.75, 0.026), shell, 0.002), 0.015 * X),
            *(place(part, 0.02 * Z, -gape * Y) for part in arm),
        ]
    )


def ruler(rng: np.random.Generator) -> Model:
    face = plain(pick(rng, (pale, any_colour))(rng), 512, 48)
    for tick in range(4, 125):
        fill(face, (tick / 128, 0, tick / 128 + 0.002, 0.2 if tick % 5 else 0.45), BLACK)
    return [box(rng.uniform((0.15, 0.022, 0.0015), (0.31, 0.04, 0.003)), printed(rng, face), corner=0.003)]


def spectacles(rng: np.random.Generator) -> Model:
    radius, oval, wire = rng.uniform((0.022, 0.65, 0.001), (0.028, 1, 0.003))
    frame, centre = pick(rng, (casing, steel))(rng), radius + 0.008
    lens = lathe([(0, -0.001), (radius, 0), (0, 0.002)], replace(plastic(rng, BLACK), roughness=0.08))
    eye = [torus(radius, wire, frame), lens][: rng.integers(1, 3)]
    model = [tube(curve([(-0.009, 0.004, 0), (0, 0.011, 0), (0.009, 0.004, 0)]), wire, frame)]
    for side in (-1, 1):
        hinge = side * (centre + radius)
        arm = curve([(hinge, 0.003, 0), (hinge, 0.006, -0.1), (hinge * 0.85, -0.015, -0.13)])
        model += [
            tube(arm, wire, frame),
            *(place(part, side * centre * X, scale=(1, oval, 1)) for part in eye),
        ]
    return stand(model, np.pi / 2 * X)
