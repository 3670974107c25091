"""Gaussian and line blurs whose cost hardly grows with their size. Borders are replicated."""

import math

import cv2
import numpy as np

from distort.pixels import Array

_EDGE = cv2.BORDER_REPLICATE
_SMOOTH_SIGMA = 0.94
"""A Gaussian this many pixels wide leaves under 2% of the finest detail that those pixels can hold."""
_DIRECT_LENGTH = 3
"""Lines up to this long cost less as one kernel than as two passes."""


def gaussian_blur(image: Array, sigma: float, radius: int | None = None) -> Array:
    """`radius` cuts the kernel off, at 3σ by default. Wide blurs are computed on a coarser grid."""
    reach = math.ceil(3 * sigma)  # A σ of 0 gets the one-tap kernel.
    kernel: Array = cv2.getGaussianKernel(2 * min(radius or reach, reach) + 1, sigma).ravel()
    kernel = kernel[kernel > 1e-4]
    if len(kernel) == 1:
        return image.copy()
    kernel /= kernel.sum()
    variance = float(kernel @ (np.arange(len(kernel)) - len(kernel) // 2) ** 2)
    halvings = int(math.log2(max(math.sqrt(variance) / _SMOOTH_SIGMA, 1)))
    if not halvings:
        return cv2.sepFilter2D(image, -1, kernel, kernel, borderType=_EDGE)
    stride = 2**halvings
    coarse = padded_to_multiple(image, stride)
    for _ in range(halvings):
        coarse = halved(coarse)
    # Averaging down and interpolating up blur by a variance of a quarter of a coarse pixel.
    coarse = gaussian_blur(coarse, math.sqrt(variance / stride**2 - 0.25))
    return np.ascontiguousarray(enlarged(coarse, stride)[: image.shape[0], : image.shape[1]])


def padded_to_multiple(image: Array, stride: int) -> Array:
    below, right = -image.shape[0] % stride, -image.shape[1] % stride
    return cv2.copyMakeBorder(image, 0, below, 0, right, _EDGE) if below or right else image


def halved(image: Array) -> Array:
    return cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2), interpolation=cv2.INTER_AREA)


def enlarged(image: Array, factor: int) -> Array:
    return cv2.resize(image, (image.shape[1] * factor, image.shape[0] * factor))


def heading(angle: float) -> tuple[float, float]:
    """The unit step (x, y) for degrees counter-clockwise from horizontal. Rows run downwards."""
    return math.cos(math.radians(angle)), -math.sin(math.radians(angle))


def line_blur(image: Array, length: float, angle: float) -> Array:
    """Average along a centred, anti-aliased line.

    A line is two copies of a line half as long. So a short kernel, and then one average of two shifted
    copies per doubling, do the work of a long kernel. Shifts are whole pixels, which keeps the length
    within about one.
    """
    if length <= 1:
        return image.copy()
    along_x, along_y = heading(angle)
    shifts = []
    while length > _DIRECT_LENGTH:
        length /= 2
        shifts.append((round(along_x * length), round(along_y * length)))
    span_x, span_y = (sum(abs(shift[axis]) for shift in shifts) for axis in (0, 1))
    # An odd span cannot be padded evenly; the kernel takes up the half pixel.
    kernel = _short_line(length, along_x, along_y, span_x % 2 / 2, span_y % 2 / 2)
    left, top = (span_x + 1) // 2, (span_y + 1) // 2
    result = cv2.copyMakeBorder(image, top, span_y - top, left, span_x - left, _EDGE)
    spare, result = result, cv2.filter2D(result, -1, kernel, borderType=_EDGE)
    for remaining, (x, y) in zip(range(len(shifts), 0, -1), shifts, strict=True):
        height, width = result.shape[0] - abs(y), result.shape[1] - abs(x)
        first = result[max(y, 0) :, max(x, 0) :][:height, :width]
        second = result[max(-y, 0) :, max(-x, 0) :][:height, :width]
        target = spare[:height, :width] if remaining > 1 else None
        spare, result = result, cv2.addWeighted(first, 0.5, second, 0.5, 0, dst=target)
    return result


def _short_line(length: float, along_x: float, along_y: float, centre_x: float, centre_y: float) -> Array:
    """Points at most a pixel apart, each shared among its four neighbours."""
    count = max(math.ceil(length - 1e-6), 1)
    kernel = np.zeros((6, 6), np.float32)
    for point in range(count):
        offset = (length - 1) * (point / (count - 1) - 0.5) if count > 1 else 0
        column, right = divmod(round(2 + centre_x + offset * along_x, 6), 1)
        row, below = divmod(round(2 + centre_y + offset * along_y, 6), 1)
        for y, share in ((int(row), (1 - below) / count), (int(row) + 1, below / count)):
            kernel[y, int(column)] += share * (1 - right)
            kernel[y, int(column) + 1] += share * right
    return kernel[:5, :5]
