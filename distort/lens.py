"""Depth of field: each pixel spread over its circle of confusion, near things hiding far ones.

The picture is cut into layers of like blur. Each is blurred with its coverage, as premultiplied RGBA, on a
grid as coarse as its blur allows. A layer holds none of its neighbours' colour, so a sharp edge casts no
halo on what lies behind it.
"""

import math
from collections.abc import Iterator
from functools import cache

import cv2
import numpy as np

from cocoset.images import Picture
from distort.blur import enlarged, halved, padded_to_multiple
from distort.pixels import Array, times

SHARP = 1.5
"""Circles narrower than this many pixels are in focus."""
FIRST_LAYER = 4.6
"""The least blur that half resolution holds. Smaller circles mix it with the sharp picture."""
LAYER_RATIO = 1.4

_KERNEL_WIDTH = 5
_TRACE = 1e-3
"""A weight so small that it counts only where nothing else does."""


def spread(image: Picture, circles: Array) -> Picture:
    """`circles` are diameters in pixels, negative in front of the plane of focus."""
    height, width = image.shape[:2]
    nearest, farthest = float(circles.min()), float(circles.max())
    if max(-nearest, farthest) < SHARP:
        return image.copy()
    near_count, far_count = _layer_of(-nearest), _layer_of(farthest)
    coarsest = _stride(max(near_count, far_count))
    image, circles = padded_to_multiple(image, coarsest), padded_to_multiple(circles, coarsest)
    opaque = cv2.cvtColor(image, cv2.COLOR_RGB2RGBA)
    size = cv2.convertScaleAbs(circles, alpha=32)
    slight = cv2.inRange(size, np.array(32 * SHARP), np.array(32 * _start(1)))

    behind = None
    for layer in (*_layers(opaque, circles, far_count, 1), _blurred(opaque, slight, 0)):
        behind = layer if behind is None else _over(layer, _fitted(behind, layer))
    assert behind is not None
    front = coverage = None
    for layer in _layers(opaque, circles, near_count, -1):
        front = layer if front is None else _over(_fitted(front, layer), layer)
        # Coverages add, or the seams between the layers of one surface would let the background through.
        coverage = _alpha(layer) if coverage is None else _alpha(layer) + _fitted(coverage, layer)
    if front is not None:
        # A blurred edge shows some of what it hid, which is guessed from the surroundings.
        front, reach = _fitted(front, behind), math.ceil(-nearest / 2) | 1
        behind += _TRACE * (cv2.blur(behind, (reach, reach)) + _TRACE * front)

    result = _mixed(image, behind, cv2.LUT(size, _softness()))
    if front is not None and coverage is not None:
        result = _mixed(result, front, _fitted(cv2.convertScaleAbs(coverage, alpha=1), image))
    return np.ascontiguousarray(result[:height, :width])


def _diameter(layer: int) -> float:
    return float(FIRST_LAYER * LAYER_RATIO**layer)


def _start(layer: int) -> float:
    return _diameter(layer) / math.sqrt(LAYER_RATIO)


def _layer_of(diameter: float) -> int:
    return round(math.log(max(diameter / FIRST_LAYER, 1), LAYER_RATIO))


def _stride(layer: int) -> int:
    return int(2 ** max(1, math.ceil(math.log2(_diameter(layer) / _KERNEL_WIDTH))))


def _layers(opaque: Array, circles: Array, count: int, sign: int) -> Iterator[Array]:
    """The blurred layers on one side of the focus, the most blurred first."""
    taken = np.zeros(circles.shape, np.bool_)
    for layer in range(count, 0, -1):
        beyond = circles >= _start(layer) if sign > 0 else circles <= -_start(layer)
        inside, taken = (beyond ^ taken).view(np.uint8), beyond
        if inside.any():
            yield _blurred(opaque, inside, layer)


def _blurred(opaque: Array, inside: Array, layer: int) -> Array:
    stride = _stride(layer)
    result = np.zeros((len(opaque) // stride, opaque.shape[1] // stride, 4), np.float32)
    x, y, width, height = cv2.boundingRect(inside)
    if not width:
        return result
    rows, columns = (
        slice(max(start // stride - 3, 0), (start + extent) // stride + 4)
        for start, extent in ((y, height), (x, width))
    )
    window = np.s_[rows.start * stride : rows.stop * stride, columns.start * stride : columns.stop * stride]
    part = halved(cv2.copyTo(opaque[window], inside[window]))
    if stride > 2:
        # 16 bits keep the colour of a layer that covers only a speck of a coarse pixel.
        part = np.left_shift(part, 8, dtype=np.uint16)
        for _ in range(stride.bit_length() - 2):
            part = halved(part)
    kernel = _disc(layer) / (256 if stride > 2 else 1)
    cv2.filter2D(part.astype(np.float32), -1, kernel, result[rows, columns], borderType=cv2.BORDER_REPLICATE)
    return result


@cache
def _disc(layer: int) -> Array:
    """The aperture in coarse pixels, narrowed until it and the resampling together have the right variance."""
    diameter = _diameter(layer) / _stride(layer)
    wanted = diameter**2 / 16 - 0.25
    fine = (np.arange(_KERNEL_WIDTH * 16) + 0.5) / 16 - _KERNEL_WIDTH / 2
    offsets = np.arange(_KERNEL_WIDTH) - _KERNEL_WIDTH // 2
    discs = [
        (np.hypot(fine, fine[:, None]) <= trial / 2)
        .reshape(_KERNEL_WIDTH, 16, _KERNEL_WIDTH, 16)
        .mean((1, 3))
        for trial in np.linspace(1, diameter, 32)
    ]
    best = min(discs, key=lambda disc: abs(disc.sum(0) @ offsets**2 / disc.sum() - wanted))
    used = best.any(0)
    return np.asarray(best[used][:, used] / best.sum(), np.float32)


@cache
def _softness() -> Array:
    """The blurred picture's share by circle size, in 32nds of a pixel. Variance goes with the square."""
    diameter = np.arange(256) / 32
    return np.rint(255 * np.minimum(diameter / FIRST_LAYER, 1) ** 2 * (diameter >= SHARP)).astype(np.uint8)


def _fitted(coarse: Array, like: Array) -> Array:
    return coarse if len(coarse) == len(like) else enlarged(coarse, len(like) // len(coarse))


def _alpha(layer: Array) -> Array:
    return cv2.extractChannel(layer, 3)


def _over(top: Array, bottom: Array) -> Array:
    clear = 1 - _alpha(top) * np.float32(1 / 255)
    bottom *= cv2.merge([clear] * 4)
    bottom += top
    return bottom


def _mixed(image: Array, layer: Array, share: Array) -> Array:
    """Fade a picture into a layer's own colour."""
    gain = 255 / (_alpha(layer) + np.float32(1e-12))
    colour = cv2.cvtColor(cv2.convertScaleAbs(layer * cv2.merge([gain] * 4)), cv2.COLOR_RGBA2RGB)
    faded = times(_fitted(colour, image), share)
    return cv2.add(faded, times(image, ~share), dst=faded)
