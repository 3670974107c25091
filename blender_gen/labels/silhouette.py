"""The pixels that an object would cover if nothing hid it, without another render."""

from dataclasses import dataclass

import numpy as np

from assets.model import Floats, Indices
from blender_gen.geometry import project
from blender_gen.plan import Camera
from cocoset.masks import Mask

_FACES_AT_ONCE = 200_000


@dataclass(frozen=True)
class Silhouette:
    mask: Mask
    """Inside the picture."""
    area: int
    """Counting what lies outside too, up to one picture's width or height away."""


def silhouette(vertices: Floats, faces: Indices, camera: Camera) -> Silhouette:
    """Exact at pixel centres, as Cycles' ids are. `vertices` are in camera coordinates.

    Where a row of pixels enters a triangle it counts +1, and where it leaves, -1; a running sum then gives
    the number of triangles over each pixel.
    """
    size = np.array(camera.size)
    mask = np.zeros(size[::-1], bool)
    if vertices[:, 2].min() <= 0:
        faces = faces[(vertices[faces, 2] > 0).all(axis=1)]
    pixels = project(camera.K, np.maximum(vertices, [-np.inf, -np.inf, 1e-9]))
    low, high = (
        np.clip(np.ceil(bound), -size, 2 * size).astype(int) for bound in (pixels.min(0), pixels.max(0))
    )
    width, height = high - low
    xs, ys = np.ascontiguousarray((pixels - low).T)
    first_rows = np.clip(np.ceil(ys), 0, height).astype(int)
    steps = np.zeros(height * (width + 1))
    for start in range(0, len(faces), _FACES_AT_ONCE):
        a, b, c = faces[start : start + _FACES_AT_ONCE].T
        facing = np.sign((xs[b] - xs[a]) * (ys[c] - ys[a]) - (ys[b] - ys[a]) * (xs[c] - xs[a]))
        for one, other in ((a, b), (b, c), (c, a)):
            spans = first_rows[other] - first_rows[one]
            top, bottom = np.where(spans > 0, one, other), np.where(spans > 0, other, one)
            lengths = np.abs(spans)
            edge = np.repeat(np.arange(len(spans)), lengths)
            top, bottom = top[edge], bottom[edge]
            rows = first_rows[top] + np.arange(len(edge)) - (np.cumsum(lengths) - lengths)[edge]
            crossings = xs[top] + (rows - ys[top]) * (xs[bottom] - xs[top]) / (ys[bottom] - ys[top])
            columns = np.clip(np.ceil(crossings), 0, width).astype(int)
            steps += np.bincount(rows * (width + 1) + columns, -(facing * np.sign(spans))[edge], len(steps))
    covered = np.cumsum(steps.reshape(height, width + 1), axis=1)[:, :width] > 0
    (left, top_row), (right, bottom_row) = np.clip([low, high], 0, size)
    if right > left and bottom_row > top_row:
        inside = covered[top_row - low[1] : bottom_row - low[1], left - low[0] : right - low[0]]
        mask[top_row:bottom_row, left:right] = inside
    return Silhouette(mask, int(covered.sum()))
