"""Objects stand or lie on a table."""

import numpy as np

from assets.model import Floats
from blender_gen.geometry import UP, apply, project, world_rays
from blender_gen.placements.layout import Brief, Layout
from blender_gen.plan import Camera
from blender_gen.planning.draws import log_uniform
from blender_gen.planning.framing import aim, distance_range
from blender_gen.planning.orientation import at_rest
from blender_gen.planning.space import Space

_TRIES = 48


def place(rng: np.random.Generator, brief: Brief) -> Layout:
    size, settings = brief.cast.size, brief.config.camera
    distance = log_uniform(rng, distance_range(settings, brief.camera, size))
    camera = aim(rng, settings, brief.camera, UP * 0.3 * size, distance)
    eye = camera.pose[:3, 3]
    occlusion = rng.uniform(*brief.config.occlusion)
    space, objects, footprint = Space(), [], [np.zeros((1, 3))]
    space.claim(np.concatenate([np.eye(3), -np.eye(3)]) * 0.1 * distance, eye[None])
    targets: list[Floats] = []
    for actor in brief.cast.actors:
        rotation = at_rest(rng, actor)
        points = actor.points(rotation)
        height = -points[:, 2].min()
        spots = _anywhere(rng, camera, height)
        # Something tall, close by and towards the camera, is what hides an object on a table.
        if targets and rng.random() < occlusion * min(1, np.ptp(points[:, 2]) / (0.5 * size)):
            beside = _before(rng, targets[rng.integers(len(targets))], eye, (actor.size + size) / 2)
            spots = np.concatenate([beside * [1, 1, 0] + UP * height, spots])
        is_target = actor.target is not None
        reach = (0.55 * distance, 1.5 * distance) if is_target else (0.4 * distance, 2.5 * distance)
        centre = space.claim(points, _in_view(spots, camera, reach, 0.02 if is_target else -0.05))
        if centre is not None:
            objects.append(actor.at(rotation, centre))
            footprint.append(centre + np.array([points.min(axis=0), points.max(axis=0)]))
            targets += [centre] * is_target
    return Layout(camera, objects, brief.builder.room(np.concatenate(footprint), eye))


def _anywhere(rng: np.random.Generator, camera: Camera, height: float) -> Floats:
    """Points at this height, spread evenly over the picture."""
    rays, eye = world_rays(camera, rng.uniform(-0.05, 1.05, (_TRIES, 2))), camera.pose[:3, 3]
    return np.asarray(eye + rays * ((height - eye[2]) / rays[:, 2:]))


def _before(rng: np.random.Generator, target: Floats, eye: Floats, gap: float) -> Floats:
    """Points on the camera's side of a target, nearest first."""
    bearings = np.arctan2(eye[1] - target[1], eye[0] - target[0]) + rng.normal(0, 0.7, _TRIES)
    offsets = np.stack([np.cos(bearings), np.sin(bearings), np.zeros(_TRIES)], axis=1)
    return np.asarray(target + offsets * np.linspace(0.3, 1.3, _TRIES)[:, None] * gap)


def _in_view(spots: Floats, camera: Camera, reach: tuple[float, float], margin: float) -> Floats:
    local = apply(np.linalg.inv(camera.pose), spots)
    framed = (np.abs(project(camera.K, local) / camera.size - 0.5) < 0.5 - margin).all(axis=1)
    return np.asarray(spots[framed & (local[:, 2] > reach[0]) & (local[:, 2] < reach[1])])
