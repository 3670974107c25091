"""Small samplers."""

import numpy as np

from assets.model import Floats


def log_uniform(rng: np.random.Generator, span: tuple[float, float]) -> float:
    return float(np.exp(rng.uniform(*np.log(span))))


def angle(rng: np.random.Generator, degrees: tuple[float, float] = (0, 360)) -> float:
    return float(np.radians(rng.uniform(*degrees)))


def unit_vector(rng: np.random.Generator) -> Floats:
    vector = rng.normal(size=3)
    return np.asarray(vector / np.linalg.norm(vector))


def evenly(rng: np.random.Generator, weights: Floats, count: int) -> list[int]:
    """Draw by weight, with each option within one of its expected count, in a random order."""
    order = rng.permutation(len(weights))
    edges = np.cumsum(weights[order]) / weights.sum()
    drawn = np.searchsorted(edges[:-1], (np.arange(count) + rng.random()) / max(count, 1))
    return [int(option) for option in rng.permutation(order[drawn])]


def variant(rng: np.random.Generator, index: int, at_once: int, every: int) -> int:
    """One of a few variants, so that they stay loaded; the window slides on, so that long runs see many."""
    return int(rng.integers(at_once)) + index // every
