"""What cameras do to a whole picture. None of it turns a hue."""

import cv2
import numpy as np

from cocoset.images import Picture
from train.examples.colours import blurred, factor, fine_detail, saturating, to_bytes, transformed


def vary_camera(rng: np.random.Generator, picture: Picture, strength: float) -> Picture:
    """Exposure, white balance, tone curve, focus, sensor noise, sharpening and compression."""
    levels = np.linspace(0, 1, 256)[:, None] ** factor(rng, 0.35 * strength, 0.1 * strength)
    # The curve, shadows and recolouring all darken on average.
    gains = factor(rng, 0.3 * strength, 0.2 * strength) * np.exp(rng.normal(0, 0.04 * strength, 3))
    black = rng.uniform(-0.06, 0.06) * strength
    curves = np.clip((black + levels * gains * (1 - black)) * 255, 0, 255).astype(np.float32)
    pixels = transformed(
        cv2.LUT(picture, curves[None]), saturating(factor(rng, 0.3 * strength, 0.1 * strength))
    )
    if rng.random() < 0.3:
        pixels = blurred(pixels, rng.uniform(0.3, 0.3 + 0.8 * strength))
    if rng.random() < 0.6:
        cv2.setRNGSeed(int(rng.integers(2**31)))
        noise = np.empty_like(pixels)
        cv2.randn(noise.reshape(len(noise), -1), np.zeros(1), np.full(1, rng.uniform(0, 7 * strength)))
        pixels += blurred(noise, 0.7) * 2 if rng.random() < 0.5 else noise
    if rng.random() < 0.7:
        amount = rng.uniform(0, 2.5 * strength)
        pixels = cv2.addWeighted(pixels, 1 + amount, blurred(pixels, rng.uniform(0.7, 2)), -amount, 0)
    if rng.random() < 0.3:
        pixels += fine_detail(pixels, 21) * rng.uniform(0, 0.6 * strength)
    picture = to_bytes(pixels)
    if rng.random() < 0.3 * strength:
        _, encoded = cv2.imencode(
            ".jpg", picture[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 95))]
        )
        return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB), np.uint8)
    return picture
