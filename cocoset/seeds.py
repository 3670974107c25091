"""Random streams that depend on nothing but their names."""

import zlib

import numpy as np


def stream(seed: int, index: int, stage: str) -> np.random.Generator:
    """One generator per (seed, image, stage), so that a new stage never reshuffles the others."""
    return np.random.default_rng([seed, index, zlib.crc32(stage.encode())])
