"""Objects hang in the air, at any attitude."""

import numpy as np

from blender_gen.geometry import world_rays
from blender_gen.placements.layout import Brief, Layout
from blender_gen.planning.framing import aim, distance_range
from blender_gen.planning.orientation import tumbled
from blender_gen.planning.space import Space

_TRIES = 24


def place(rng: np.random.Generator, brief: Brief) -> Layout:
    settings = brief.config.camera
    camera = aim(rng, settings, brief.camera, np.zeros(3), 0)
    occlusion = rng.uniform(*brief.config.occlusion)
    space, objects = Space(), []
    for actor in brief.cast.actors:
        is_target = actor.target is not None
        near, far = distance_range(settings, camera, actor.size if is_target else brief.cast.size)
        if not is_target and not (actor.mimics_target and rng.random() < 0.5):
            # With less occlusion, more distractors hang behind the targets. None blots out the view.
            bulk = np.prod(np.sort(actor.shape.extent)[1:]) ** 0.5 * actor.scale / brief.cast.size
            closest = near + (far - near) * (1 - occlusion) * rng.uniform(0.4, 1.4)
            near, far = max(closest, min(3.5 * near * bulk, far), actor.size), max(1.5 * far, 2 * actor.size)
        margin = 0.04 if is_target else 0
        places = rng.uniform(margin, 1 - margin, (_TRIES, 2))
        rotation = tumbled(rng, actor)
        centre = space.claim(
            actor.points(rotation), world_rays(camera, places) * rng.uniform(near, far, (_TRIES, 1))
        )
        if centre is not None:
            objects.append(actor.at(rotation, centre))
    return Layout(camera, objects)
