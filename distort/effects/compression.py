"""JPEG artefacts."""

from typing import Annotated

import cv2
import numpy as np
from pydantic import Field

from cocoset.images import Picture
from distort.context import Context
from distort.effect import Draw, Effect, Parameters


def sample(draw: Draw) -> Parameters:
    return {"quality": round(draw.between(50, 10, 1))}


def apply(image: Picture, context: Context, quality: Annotated[int, Field(ge=1, le=100)]) -> Picture:
    options = [cv2.IMWRITE_JPEG_QUALITY, quality]
    _, encoded = cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), options)
    if hasattr(cv2, "IMREAD_COLOR_RGB"):  # New in OpenCV 4.11; BlenderProc installs 4.10.
        return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB), np.uint8)
    return np.asarray(cv2.cvtColor(cv2.imdecode(encoded, cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB), np.uint8)


EFFECT = Effect(sample, apply)
