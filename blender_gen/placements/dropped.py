"""Objects are poured into a bin. This sets where they start; the worker lets them fall."""

from dataclasses import replace

import numpy as np

from blender_gen.geometry import UP
from blender_gen.placements.layout import Brief, Layout
from blender_gen.planning.draws import log_uniform
from blender_gen.planning.framing import aim, distance_range
from blender_gen.planning.orientation import tumbled
from blender_gen.planning.space import Space

_TRIES = 96
_BIN_SURFACES = ("wood", "planks", "paint", "paint", "brushed_metal", "cloth")


def place(rng: np.random.Generator, brief: Brief) -> Layout:
    size, settings, actors = brief.cast.size, brief.config.camera, brief.cast.actors
    distance = log_uniform(rng, distance_range(settings, brief.camera, size))
    half_view = np.array(brief.camera.size) / brief.camera.K.diagonal()[:2] * distance / 2
    radii = [float(np.linalg.norm(actor.points(np.eye(3)), axis=1).max()) for actor in actors]
    half = np.maximum(half_view * rng.uniform(0.65, 0.95, 2), 1.1 * max(radii, default=size))
    bulk = sum(np.prod(actor.shape.extent * actor.scale + 0.1 * size) for actor in actors)
    pile = bulk / np.prod(2 * half)
    depth = 0.8 * pile + size * rng.uniform(0.3, 0.7)
    camera = aim(rng, settings, brief.camera, UP * pile / 2, max(distance, 1.5 * depth))
    # The more occlusion, the more of the distractors land after the targets.
    targets_late = 1 - rng.uniform(*brief.config.occlusion)
    lateness = [rng.random() + targets_late * (actor.target is not None) for actor in actors]
    space, placed, level = Space(), {}, 0.0
    for number in np.argsort(lateness):
        actor, rotation = actors[number], tumbled(rng, actors[number])
        points = actor.points(rotation)
        spots = rng.uniform(-half - points[:, :2].min(axis=0), half - points[:, :2].max(axis=0), (_TRIES, 2))
        heights = level + radii[number] + np.linspace(0, 1, _TRIES) ** 2 * 4 * max(radii)
        centre = space.claim(points, np.column_stack([spots, heights]))
        if centre is not None:
            placed[number] = actor.at(rotation, centre)
            level = max(level, centre[2] - radii[number] - size)
    (x, y), wall = half, 0.06 * size
    base = brief.builder.slab([-x, -y, -wall], [x, y, 0], _BIN_SURFACES)
    sides = [([-x - wall, -y], [-x, y]), ([x, -y], [x + wall, y])]
    sides += [([-x - wall, -y - wall], [x + wall, -y]), ([-x - wall, y], [x + wall, y + wall])]
    walls = [replace(base, low=np.array([*low, -wall]), high=np.array([*high, depth])) for low, high in sides]
    far = 40 * (distance + half.max())
    ground = brief.builder.slab([-far, -far, -size], [far, far, -wall])
    return Layout(camera, [placed[number] for number in sorted(placed)], [base, *walls, ground], falling=True)
