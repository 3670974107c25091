"""A model seen from all sides, for `check`."""

from collections.abc import Callable

import numpy as np

from assets.shape import Shape
from assets.sources import Asset
from assets.units import axis_vector
from blender_gen.geometry import UP, aligning, direction, looking_at, turn
from blender_gen.plan import Camera, Lighting, Look, ScenePlan
from blender_gen.planning.casting import Actor
from cocoset.images import Picture
from cocoset.overlay import contact_sheet

_SIDE = 256
_DISTANCE_IN_RADII = 4.0
_VIEWS = [(bearing, 20) for bearing in range(0, 360, 60)] + [(0, 85), (0, -70)]
"""Bearing and elevation, in degrees."""


def turntable(asset: Asset, shape: Shape, render: Callable[[ScenePlan], Picture]) -> Picture:
    """Six views around it as it stands, then one from above and one from below."""
    actor = Actor(asset, shape, shape.metres_per_unit, Look(paint=(0.45, 0.55, 0.7)))
    middle = (shape.hull.min(axis=0) + shape.hull.max(axis=0)) / 2
    radius = np.linalg.norm(shape.hull - middle, axis=1).max() * actor.scale
    focal, centre = 0.46 * _SIDE * _DISTANCE_IN_RADII, (_SIDE - 1) / 2
    k = np.array([[focal, 0, centre], [0, focal, centre], [0, 0, 1]])
    views = []
    for bearing, elevation in np.radians(_VIEWS):
        rotation = turn(UP * bearing) @ aligning(axis_vector(shape.up), UP)
        thing = actor.at(rotation, rotation @ (shape.centre - middle) * actor.scale)
        camera = Camera(k, (_SIDE, _SIDE), looking_at(np.zeros(3), _DISTANCE_IN_RADII * radius, elevation, 0))
        lighting = Lighting(
            "studio", 0, np.full(3, 0.35), direction(-2.1, elevation + 0.4), np.full(3, 1.6), 0.3
        )
        views.append(render(ScenePlan(camera, [thing], [], lighting)))
    return contact_sheet(views, columns=4)
