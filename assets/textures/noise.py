"""Smooth random fields that tile, with a mean near 0 and a spread near 1."""

import cv2
import numpy as np

from assets.textures.palette import Field


def noise(rng: np.random.Generator, size: int, across: int, down: int) -> Field:
    """Blotches, `across` by `down` of them. Both counts divide `size`."""
    cells = np.pad(rng.standard_normal((down, across), np.float32), 2, mode="wrap")
    wide, tall = size // across, size // down
    field = cv2.resize(cells, None, fx=wide, fy=tall, interpolation=cv2.INTER_CUBIC)
    return np.asarray(field[2 * tall : -2 * tall, 2 * wide : -2 * wide], np.float32)


def clouds(rng: np.random.Generator, size: int, cells: int = 4, roughness: float = 0.55) -> Field:
    """Octaves of noise, from `cells` across down to blotches of four pixels."""
    weights = (roughness ** np.arange(np.log2(size / cells) - 1)).tolist()
    total = sum(weight * noise(rng, size, cells << n, cells << n) for n, weight in enumerate(weights))
    return np.asarray(total / float(np.linalg.norm(weights)), np.float32)


def coordinates(size: int) -> tuple[Field, Field]:
    """Each pixel centre's x and y, from 0 to 1."""
    steps = (np.arange(size, dtype=np.float32) + 0.5) / size
    x, y = np.meshgrid(steps, steps)
    return x, y
