"""Depth maps in the one form that effects use: positive float32, with inf for sky."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from cocoset.errors import UserError
from distort.pixels import thinned

Depth = NDArray[np.float32]


def without_holes(given: NDArray[Any]) -> Depth | None:
    """Give each pixel that was not measured its nearest measured value. None if none was."""
    given = np.asarray(given)
    if given.dtype.kind != "f" or given.ndim != 2 or not given.size:
        raise UserError(
            f"depth is {given.dtype} of shape {given.shape}. Give height × width floats, in metres."
        )
    depth = np.ascontiguousarray(given, np.float32)
    if depth.min() > 0:
        return depth
    measured = depth > 0
    if not measured.any():
        return None
    # Labels number the measured pixels from 1, in reading order.
    _, labels = cv2.distanceTransformWithLabels(
        (~measured).view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    filled: Depth = depth[measured][np.asarray(labels, np.intp) - 1]
    return filled


def from_inverse(inverse: NDArray[Any]) -> Depth:
    """Relative inverse depth (larger is nearer) as depth up to a factor: the nearest point lies at 1."""
    values = np.asarray(inverse, np.float32)
    known = np.isfinite(values)
    values = np.where(known, values - values.min(initial=0, where=known), np.float32("nan"))
    with np.errstate(divide="ignore", over="ignore"):
        depth: Depth = (values.max(initial=0, where=known) or np.float32(1)) / np.abs(values)
    return depth


def depth_percentile(depth: Depth, percent: float) -> float:
    """Of all that is not sky. A picture of sky alone gives 1 m: any finite value serves it equally."""
    values = thinned(depth, 4096)
    finite = np.sort(values[values < np.inf])
    return float(finite[round((finite.size - 1) * percent / 100)]) if finite.size else 1.0
