"""Keeping objects out of one another."""

import numpy as np

from assets.model import Floats
from assets.shape import sphere_directions

_LEVEL = np.linspace(0, np.pi, 12, endpoint=False)
_AXES = np.concatenate(
    [np.stack([np.cos(_LEVEL), np.sin(_LEVEL), 0 * _LEVEL], axis=1), sphere_directions(48)[:20]]
)


class Space:
    """Two hulls are apart if their shadows on any one of some fixed axes are. That never misses a contact."""

    def __init__(self) -> None:
        self._lows = np.empty((0, len(_AXES)))
        self._highs = np.empty((0, len(_AXES)))

    def claim(self, points: Floats, candidates: Floats) -> Floats | None:
        """Take the first of the candidate positions where `points` touch nothing, if there is one."""
        shadows, shifts = points @ _AXES.T, candidates @ _AXES.T
        lows, highs = shadows.min(axis=0) + shifts, shadows.max(axis=0) + shifts
        apart = (lows[:, None] > self._highs) | (highs[:, None] < self._lows)
        free = np.flatnonzero(apart.any(axis=2).all(axis=1))
        if not len(free):
            return None
        self._lows = np.concatenate([self._lows, lows[free[:1]]])
        self._highs = np.concatenate([self._highs, highs[free[:1]]])
        return np.asarray(candidates[free[0]])
