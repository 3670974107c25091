"""Depth of field: each pixel spread over its circle of confusion, near things hiding far ones.

The picture is cut into layers of like blur. Each is blurred with its coverage, as premultiplied RGBA, on a
grid as coarse as its blur allows. A layer holds none of its neighbours' colour, so a sharp edge casts no
halo on what lies behind it.
"""

import math
from collections.abc import Iterator
from functools import cache
from itertools import chain

import cv2
import numpy as np

from cocoset.images import Picture
from distort.blur import enlarged, halved, padded_to_multiple
from distort.pixels import BYTE_BAND, Array, bands, bounds, times

SHARP = 1.5
"""Circles narrower than this many pixels are in focus."""
FIRST_LAYER = 4.6
"""The least blur that half resolution holds. Smaller circles mix it with the sharp picture."""
LAYER_RATIO = 1.4

_LARGEST_DIAGONAL = 2400
"""Larger pictures are blurred at half size or less, and the two diameters above grow to match."""
_BAND = 2**13
_KERNEL_WIDTH = 9
_TRACE = 1e-3
"""A weight so small that it counts only where nothing else does."""


def spread(image: Picture, circles: Array) -> Picture:
    """`circles` are diameters in pixels, negative in front of the plane of focus."""
    small, small_circles, unit = image, circles, 1
    while math.hypot(*small_circles.shape) > _LARGEST_DIAGONAL:
        small, small_circles, unit = *_reduced(small, small_circles), 2 * unit
    behind, front, coverage = _blurred_planes(small, small_circles)
    result = image.copy()
    _fade(result, behind, 2 * unit, cv2.LUT(cv2.convertScaleAbs(circles, alpha=32 / unit), _softness()))
    if front is not None and coverage is not None:
        _fade(result, front, 2 * unit, enlarged(cv2.convertScaleAbs(coverage), 2 * unit))
    return result


def _reduced(image: Array, circles: Array) -> tuple[Array, Array]:
    """At half size. Four pixels are averaged unless a depth edge parts them, when one stands for all."""
    image, circles = padded_to_multiple(image, 2), padded_to_multiple(circles, 2)
    small, corner = halved(image), np.ascontiguousarray(circles[::2, ::2])
    rows, columns = np.divmod(np.flatnonzero(cv2.absdiff(halved(circles), corner) > 0.5), small.shape[1])
    small[rows, columns] = image[2 * rows, 2 * columns]
    corner /= 2
    return small, corner


def _blurred_planes(image: Array, circles: Array) -> tuple[Array, Array | None, Array | None]:
    """At half size: what is blurred behind or about the focus, what before it, and the latter's coverage."""
    nearest = float(circles.min())
    near_count, far_count = _layer_of(-nearest), _layer_of(float(circles.max()))
    coarsest = _stride(max(near_count, far_count))
    image, circles = padded_to_multiple(image, coarsest), padded_to_multiple(circles, coarsest)
    opaque = cv2.cvtColor(image, cv2.COLOR_RGB2RGBA)
    size: Array = cv2.convertScaleAbs(circles, alpha=32)
    sharp = size < round(32 * SHARP)

    behind = None
    slight = _blurred(opaque, (size <= round(32 * _start(1))) & ~sharp, 0)
    for layer in chain(_layers(opaque, circles, far_count, 1), [slight]):
        behind = layer if behind is None else _over(layer, _fitted(behind, layer))
    assert behind is not None
    front = coverage = None
    for layer in _layers(opaque, circles, near_count, -1):
        # Coverages add, or the seams between the layers of one surface would let the background through.
        coverage = _alpha(layer) if coverage is None else _alpha(layer) + _fitted(coverage, layer)
        front = layer if front is None else _over(_fitted(front, layer), layer)
    if front is None or coverage is None:
        return behind, None, None
    # A blurred edge shows some of what it hid, which is guessed from the surroundings.
    front, reach = _fitted(front, behind), math.ceil(-nearest / 2) | 1
    around = _blurred(opaque, sharp, 0)
    around += behind
    cv2.scaleAdd(cv2.blur(around, (reach, reach)), _TRACE, behind, behind)
    cv2.scaleAdd(front, _TRACE**2, behind, behind)
    # Enlarging reads a pixel beyond the rim, which must have a colour.
    cv2.scaleAdd(behind, _TRACE, front, front)
    return behind, front, _fitted(coverage, behind)


def _diameter(layer: int) -> float:
    return float(FIRST_LAYER * LAYER_RATIO**layer)


def _start(layer: int) -> float:
    return _diameter(layer) / math.sqrt(LAYER_RATIO)


def _layer_of(diameter: float) -> int:
    return round(math.log(max(diameter / FIRST_LAYER, 1), LAYER_RATIO))


def _stride(layer: int) -> int:
    """Three layers at half resolution; after them, the finest grid on which the disc fits the kernel."""
    return 2 if layer < 3 else int(2 ** max(2, math.ceil(math.log2(_diameter(layer) / _KERNEL_WIDTH))))


def _layers(opaque: Array, circles: Array, count: int, sign: int) -> Iterator[Array]:
    """The blurred layers on one side of the focus, the most blurred first."""
    taken = np.zeros(circles.shape, np.bool_)
    for layer in range(count, 0, -1):
        beyond = circles >= _start(layer) if sign > 0 else circles <= -_start(layer)
        inside, taken = beyond ^ taken, beyond
        if inside.any():
            yield _blurred(opaque, inside, layer)


def _blurred(opaque: Array, inside: Array, layer: int) -> Array:
    stride, margin = _stride(layer), len(_disc(layer)) // 2 + 1
    result = np.zeros((len(opaque) // stride, opaque.shape[1] // stride, 4), np.float32)
    rows, columns = (
        slice(max(span.start // stride - margin, 0), span.stop // stride + 1 + margin)
        for span in bounds(inside)
    )
    window = np.s_[rows.start * stride : rows.stop * stride, columns.start * stride : columns.stop * stride]
    part = halved(cv2.copyTo(opaque[window], inside[window].view(np.uint8)))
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
    """The aperture in coarse pixels, narrowed to allow for the variance that resampling adds."""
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
    share = np.minimum(diameter / FIRST_LAYER, 1) ** 2 * (diameter >= SHARP)
    return np.asarray(np.rint(255 * share), np.uint8)


def _fitted(coarse: Array, like: Array) -> Array:
    return coarse if len(coarse) == len(like) else enlarged(coarse, len(like) // len(coarse))


def _alpha(layer: Array) -> Array:
    return cv2.extractChannel(layer, 3)


def _over(top: Array, bottom: Array) -> Array:
    for rows in bands(top, _BAND):
        bottom[rows] *= cv2.merge([1 - _alpha(top[rows]) * np.float32(1 / 255)] * 4)
        bottom[rows] += top[rows]
    return bottom


def _fade(image: Array, plane: Array, stride: int, share: Array) -> None:
    """Fade a picture, in place, into a plane's own colour."""
    colour: Array = np.empty((*plane.shape[:2], 3), np.uint8)
    for rows in bands(plane, _BAND):
        gain = cv2.merge([255 / (_alpha(plane[rows]) + np.float32(1e-12))] * 4)
        cv2.cvtColor(cv2.convertScaleAbs(plane[rows] * gain), cv2.COLOR_RGBA2RGB, colour[rows])
    whole = np.s_[: image.shape[0], : image.shape[1]]
    colour, share = enlarged(colour, stride)[whole], share[whole]
    for rows in bands(image, BYTE_BAND):
        if share[rows].any():
            cv2.add(times(colour[rows], share[rows]), times(image[rows], ~share[rows]), image[rows])
