"""Procedural household things. A family draws one model, in metres, as it would stand on a table."""

from collections.abc import Callable

import numpy as np

from assets.distractors import containers, writing
from assets.model import Model

FAMILIES: dict[str, Callable[[np.random.Generator], Model]] = {
    family.__name__: family
    for family in (
        containers.aerosol,
        containers.bottle,
        containers.can,
        containers.carton,
        containers.dispenser,
        containers.jar,
        containers.parcel,
        containers.snack_bag,
        containers.squeeze_tube,
        writing.other_marker,
        writing.pen,
        writing.pencil,
    )
}
LOOKALIKES: tuple[str, ...] = ("pen", "pencil", "other_marker")
"""The hard negatives for the whiteboard marker."""
