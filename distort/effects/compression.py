"""JPEG artefacts."""

import cv2
import numpy as np

from cocoset.images import Picture
from distort.context import Context
from distort.effect import Draw, Effect, Parameters


def sample(draw: Draw) -> Parameters:
    return {"quality": round(draw.between(50, 10, 1))}


def apply(image: Picture, context: Context, quality: int) -> Picture:
    _, encoded = cv2.imencode(
        ".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, quality]
    )
    decoded = cv2.imdecode(encoded, cv2.IMREAD_COLOR)
    return np.asarray(cv2.cvtColor(decoded, cv2.COLOR_BGR2RGB, dst=decoded), np.uint8)


EFFECT = Effect(sample, apply)
