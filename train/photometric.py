"""Colour and sharpness changes that bridge renders and photos. None of them turns a hue."""

import cv2
import numpy as np
from numpy.typing import NDArray

from cocoset.images import Picture
from cocoset.masks import Mask

Pixels = NDArray[np.float32]

_LUMA = np.array([0.299, 0.587, 0.114])


def vary_targets(rng: np.random.Generator, picture: Picture, masks: list[Mask], strength: float) -> Picture:
    """No model is quite the real thing: vary each one's saturation, brightness, contrast and markings."""
    varied = picture.copy()
    for mask in masks:
        left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
        if not width or rng.random() > 0.8:
            continue
        window = np.s_[top : top + height, left : left + width]
        original = varied[window].astype(np.float32)
        mean = np.array(cv2.mean(original, mask[window].view(np.uint8))[:3], np.float32)
        pixels = mean + (original - mean) * _factor(rng, 0.35 * strength)
        pixels = _saturated(pixels, _factor(rng, 0.4 * strength, 0.08 * strength)) * _factor(
            rng, 0.35 * strength
        )
        if rng.random() < 0.6:
            pixels += _detail(rng, picture, width, height) * rng.uniform(0, 0.4 * strength)
        np.copyto(varied[window], np.clip(pixels, 0, 255).astype(np.uint8), where=mask[window][..., None])
    return varied


def vary_camera(rng: np.random.Generator, picture: Picture, strength: float) -> Picture:
    """Exposure, white balance, tone curve, focus, sharpening and sensor noise."""
    levels = np.linspace(0, 1, 256)[:, None] ** _factor(rng, 0.35 * strength)
    gains = _factor(rng, 0.3 * strength) * np.exp(rng.normal(0, 0.04 * strength, 3))
    black = rng.uniform(-0.06, 0.06) * strength
    curves = np.clip((black + levels * gains * (1 - black)) * 255, 0, 255).astype(np.float32)
    pixels = _saturated(np.asarray(cv2.LUT(picture, curves[None]), np.float32), _factor(rng, 0.3 * strength))
    if rng.random() < 0.5:
        pixels = _blurred(pixels, rng.uniform(0.3, 0.3 + 0.8 * strength))
    if rng.random() < 0.6:
        cv2.setRNGSeed(int(rng.integers(2**31)))
        noise = np.empty_like(pixels)
        cv2.randn(noise.reshape(len(noise), -1), np.zeros(1), np.full(1, rng.uniform(0, 7 * strength)))
        pixels += _blurred(noise, 0.7) * 2 if rng.random() < 0.5 else noise
    if rng.random() < 0.5:
        pixels += (pixels - _blurred(pixels, rng.uniform(0.7, 1.8))) * rng.uniform(0, 1.5 * strength)
    return np.clip(pixels, 0, 255).astype(np.uint8)


def _factor(rng: np.random.Generator, spread: float, centre: float = 0) -> float:
    return float(np.exp(centre + rng.uniform(-spread, spread)))


def _saturated(pixels: Pixels, factor: float) -> Pixels:
    return np.asarray(cv2.transform(pixels, factor * np.eye(3) + (1 - factor) * _LUMA), np.float32)


def _blurred(pixels: Pixels, sigma: float) -> Pixels:
    return np.asarray(cv2.GaussianBlur(pixels, (0, 0), sigma), np.float32)


def _detail(rng: np.random.Generator, picture: Picture, width: int, height: int) -> Pixels:
    """The fine structure of another part of the picture, as print and highlights that a scan has lost."""
    top, left = rng.integers(picture.shape[0] - height + 1), rng.integers(picture.shape[1] - width + 1)
    patch = _saturated(picture[top : top + height, left : left + width][::-1].astype(np.float32), 0.4)
    return patch - np.asarray(cv2.blur(patch, (15, 15)), np.float32)
