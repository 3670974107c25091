"""Working out a model's unit and up axis where its format does not say."""

from typing import Literal

import numpy as np

from assets.model import Floats

Axis = Literal["x", "y", "z", "-x", "-y", "-z"]
METRES_PER = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}


def guess_metres_per_unit(vertices: Floats) -> float:
    """The unit that makes it a thing that one can carry."""
    longest = np.ptp(vertices, axis=0).max()
    return METRES_PER["m" if longest <= 3 else "cm" if longest < 20 else "mm"]


def guess_up(vertices: Floats, usual: Axis) -> Axis:
    """Modellers and scanners stand things on the origin. Failing that, trust the format's habit."""
    _, on_y, on_z = np.abs(vertices.min(axis=0)) <= 0.03 * np.ptp(vertices, axis=0)
    return usual if on_y == on_z else "y" if on_y else "z"


def unit_name(metres_per_unit: float) -> str:
    names = (name for name, metres in METRES_PER.items() if np.isclose(metres, metres_per_unit))
    return next(names, f"{metres_per_unit:g} m")


def axis_vector(axis: Axis) -> Floats:
    vector = np.zeros(3)
    vector["xyz".index(axis[-1])] = -1 if axis[0] == "-" else 1
    return vector
