"""Ways to arrange a scene's objects and its camera."""

from collections.abc import Callable

import numpy as np

from blender_gen.placements import dropped, floating, resting
from blender_gen.placements.layout import Brief, Layout

PLACEMENTS: dict[str, Callable[[np.random.Generator, Brief], Layout]] = {
    "floating": floating.place,
    "resting": resting.place,
    "dropped": dropped.place,
}
