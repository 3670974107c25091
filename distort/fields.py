"""Random fields, each a pure function of its seed."""

from functools import cache
from statistics import NormalDist

import cv2
import numpy as np

from distort.pixels import Array

_CLOUD_GRID = 128
_CLOUD_SIDE = 64
"""A cloud is a cut-out of its periodic grid, so that its opposite edges differ."""
_CLOUD_OUTER_SCALE = 0.5
"""Cycles per grid below which the spectrum levels off. It sets the correlation length."""


class NormalNoise:
    """Independent normal values, several times as fast as drawing them one by one.

    Each is the sum of two of 256 normal quantiles, picked by random bytes. Its tails end at 4.1σ.
    """

    def __init__(self, seed: int, sigma: float, whole: bool = False) -> None:
        """`whole` gives int16 for adding to bytes; otherwise values are float32."""
        self._bits = np.random.SFC64(seed)
        table = _quantiles() * (sigma / np.sqrt(2))
        self._table = np.rint(table).astype(np.int16) if whole else table.astype(np.float32)

    def like(self, image: Array) -> Array:
        raw = self._bits.random_raw(image.size // 4 + 1).view(np.uint8)[: 2 * image.size]
        halves = cv2.LUT(raw.reshape(2, -1), self._table)
        values: Array = np.add(halves[0], halves[1]).reshape(image.shape)
        return values


@cache
def _quantiles() -> Array:
    values = np.array([NormalDist().inv_cdf((rank + 0.5) / 256) for rank in range(256)])
    return np.asarray(values / values.std())


def cloud(seed: int, height: int, width: int, exponent: float) -> Array:
    """Power-law noise of mean 0 and deviation 1, on a coarse grid of the picture's proportions."""
    white = np.random.default_rng(seed).standard_normal((_CLOUD_GRID, _CLOUD_GRID))
    field = np.fft.irfft2(np.fft.rfft2(white) * _amplitudes(exponent))
    rows, columns = (max(2, round(_CLOUD_SIDE * side / max(height, width))) for side in (height, width))
    field = field[:rows, :columns]
    return np.asarray((field - field.mean()) / field.std(), np.float32)


@cache
def _amplitudes(exponent: float) -> Array:
    down, across = np.fft.fftfreq(_CLOUD_GRID, 1 / _CLOUD_GRID), np.arange(_CLOUD_GRID // 2 + 1)
    return np.asarray((down[:, None] ** 2 + across**2 + _CLOUD_OUTER_SCALE**2) ** (exponent / 4))
