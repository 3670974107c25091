"""Keeping objects out of one another."""

from functools import cache

import numpy as np

from assets.model import Floats


@cache
def _axes() -> Floats:
    # That module needs scipy, and plugins import this one for training too, where it may be missing.
    from assets.shape import sphere_directions

    level = np.linspace(0, np.pi, 12, endpoint=False)
    return np.concatenate(
        [np.stack([np.cos(level), np.sin(level), 0 * level], axis=1), sphere_directions(48)[:20]]
    )


class Space:
    """Two hulls are apart if their shadows on any one of some fixed axes are. That never misses a contact."""

    def __init__(self) -> None:
        self._lows = np.empty((0, len(_axes())))
        self._highs = np.empty((0, len(_axes())))

    def claim(self, points: Floats, candidates: Floats) -> Floats | None:
        """Take the first of the candidate positions where `points` touch nothing, if there is one."""
        shadows, shifts = points @ _axes().T, candidates @ _axes().T
        lows, highs = shadows.min(axis=0) + shifts, shadows.max(axis=0) + shifts
        apart = (lows[:, None] > self._highs) | (highs[:, None] < self._lows)
        free = np.flatnonzero(apart.any(axis=2).all(axis=1))
        if not len(free):
            return None
        self._lows = np.concatenate([self._lows, lows[free[:1]]])
        self._highs = np.concatenate([self._highs, highs[free[:1]]])
        return np.asarray(candidates[free[0]])
