"""Ways to arrange a scene's objects and its camera."""

from collections.abc import Callable

import numpy as np

from blender_gen.placements import dropped, floating, resting
from blender_gen.placements.layout import Brief, Layout

Placement = Callable[[np.random.Generator, Brief], Layout]

PLACEMENTS: dict[str, Placement] = {
    "floating": floating.place,
    "resting": resting.place,
    "dropped": dropped.place,
}
