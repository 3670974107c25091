"""The sRGB transfer curve. People and files give colours in sRGB; Cycles works in linear light."""

import numpy as np
from numpy.typing import ArrayLike

from assets.model import Floats


def to_linear(srgb: ArrayLike) -> Floats:
    values = np.asarray(srgb, float)
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: ArrayLike) -> Floats:
    values = np.clip(np.asarray(linear, float), 0, 1)
    return np.where(values <= 0.0031308, values * 12.92, 1.055 * values ** (1 / 2.4) - 0.055)
