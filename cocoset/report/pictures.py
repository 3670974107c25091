"""Pictures and outlines in the forms that the page draws."""

import base64
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from cocoset import masks
from cocoset.images import Picture
from cocoset.overlay import class_colour

_SIDE = 560
_DEPTH_SIDE = 400
_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 72, cv2.IMWRITE_JPEG_OPTIMIZE, 1]


def css_colour(class_number: int) -> str:
    return "#" + bytes(class_colour(class_number)).hex()


def scaled(array: NDArray[Any], scale: float, interpolation: int = cv2.INTER_AREA) -> NDArray[Any]:
    """Never enlarged."""
    size = [max(1, round(side * scale)) for side in array.shape[1::-1]]
    return array if scale >= 1 else cv2.resize(array, size, interpolation=interpolation)


def data_address(picture: Picture) -> str:
    small = scaled(picture, _SIDE / max(picture.shape))
    _, encoded = cv2.imencode(".jpg", cv2.cvtColor(small, cv2.COLOR_RGB2BGR), _JPEG)
    return "data:image/jpeg;base64," + base64.b64encode(encoded.tobytes()).decode()


def depth_layer(depth: NDArray[Any]) -> dict[str, Any] | None:
    """Bright is near, and black is nothing. `range` is the depths at which the colours end."""
    small = scaled(depth, _DEPTH_SIDE / max(depth.shape), cv2.INTER_NEAREST)
    hit = np.isfinite(small) & (small > 0)
    if not hit.any():
        return None
    near, far = np.percentile(small[hit], [1, 99])
    # By inverse depth, or a far wall would leave all the objects one colour.
    levels = np.zeros(small.shape, np.uint8)
    levels[hit] = np.interp(1 / small[hit], [1 / far, 1 / near], [0, 255])
    colours = cv2.applyColorMap(levels, cv2.COLORMAP_PLASMA)[..., ::-1] * hit[..., None]
    return {"src": data_address(colours.astype(np.uint8)), "range": [float(near), float(far)]}


def shape(bbox: Sequence[float], rle: masks.Rle | None, shown_side: float) -> dict[str, Any]:
    """An object's box and SVG path, in its picture's pixels. `shown_side` of those fill a figure."""
    tolerance = 0.6 * shown_side / _SIDE
    return {
        "box": [round(value, 1) for value in bbox],
        "path": _path(rle, tolerance) if rle and masks.area(rle) else "",
    }


def _path(rle: masks.Rle, tolerance: float) -> str:
    crop, corner = masks.cropped(rle)
    contours = cv2.findContours(crop, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=corner)[0]
    rings = (cv2.approxPolyDP(contour, tolerance, closed=True) for contour in contours)
    return "".join(f"M{' '.join(map(str, ring.ravel()))}Z" for ring in rings)
