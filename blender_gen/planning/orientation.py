"""Which way up an object is."""

import numpy as np

from assets.model import Floats
from assets.units import axis_vector
from blender_gen.geometry import UP, aligning, direction, turn
from blender_gen.planning.casting import Actor
from blender_gen.planning.draws import angle


def tumbled(rng: np.random.Generator, actor: Actor) -> Floats:
    """Uniform over the rotations within its tilt limit."""
    height = rng.uniform(np.cos(np.radians(actor.max_tilt)), 1)
    leaning = aligning(UP, direction(angle(rng), np.arcsin(height)))
    return leaning @ turn(UP * angle(rng)) @ aligning(axis_vector(actor.shape.up), UP)


def at_rest(rng: np.random.Generator, actor: Actor) -> Floats:
    """Upright, or as it might lie after a toss."""
    down = -axis_vector(actor.shape.up)
    upright = rng.random() < actor.upright
    if not upright or actor.target is None:
        # A target is upright on the user's word. A distractor must be able to stand.
        rests, chances = actor.shape.rests
        allowed = chances * (rests @ down >= np.cos(np.radians(10 if upright else actor.max_tilt)) - 1e-9)
        if not allowed.any() and actor.target is None:
            allowed = chances
        if allowed.any():
            down = rests[rng.choice(len(rests), p=allowed / allowed.sum())]
    return turn(UP * angle(rng)) @ aligning(down, -UP)
