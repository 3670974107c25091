"""Masks as polygons that keep their holes and pieces.

A polygon cannot hold a hole, so it runs to the hole and back along one line, which has no area.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from cocoset import masks

Points = NDArray[Any]
"""Count × (x, y), where the picture's top left corner is (0, 0) and that pixel's centre (0.5, 0.5)."""

_CENTRE = 0.49
"""Just short of 0.5, so that rounding and truncating give the same pixel."""


def edge_outlines(rle: masks.Rle) -> list[Points]:
    """One for each piece, along its pixels' edges. Exact where pixel centres are tested, as in COCO."""
    crop, corner = masks.cropped(rle)
    # Doubled, each contour point lies beside one corner of a pixel.
    contours, links = cv2.findContours(crop.repeat(2, 0).repeat(2, 1), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    pieces: dict[int, list[Points]] = {}
    for number, contour in enumerate(contours):
        corners = (contour[:, 0] + 1) // 2
        following = np.roll(corners, -1, axis=0)
        middles = (corners + following)[(corners != following).any(axis=1)] / 2
        outer = int(links[0, number, 3])
        pieces.setdefault(number if outer < 0 else outer, []).append(middles)
    return [_turning_points(_joined(rings)) + corner for rings in pieces.values()]


def centre_outline(rle: masks.Rle) -> Points:
    """One for all pieces, through the outermost pixels. For readers that fill the line too, as YOLO's do."""
    crop, corner = masks.cropped(rle)
    contours, _ = cv2.findContours(crop, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    points = _turning_points(_joined([contour[:, 0] for contour in contours]))
    # A speck or a straight line still needs three corners.
    return np.asarray(np.pad(points, ((0, max(0, 3 - len(points))), (0, 0)), "edge") + corner + _CENTRE)


def _joined(rings: list[Points]) -> Points:
    """Each time by the shortest bridge to a ring that is left, which therefore crosses no other."""
    points = np.concatenate(rings)
    owners = np.repeat(np.arange(len(rings)), [len(ring) for ring in rings])
    distances, anchors = np.full(len(points), np.inf), np.zeros(len(points), int)
    path = newest = np.flatnonzero(owners == 0)
    left = np.flatnonzero(owners != 0)
    while len(left):
        to_newest, nearest = KDTree(points[newest]).query(points[left])
        closer = to_newest < distances[left]
        distances[left[closer]], anchors[left[closer]] = to_newest[closer], newest[nearest[closer]]
        entry = left[distances[left].argmin()]
        newest, left = left[owners[left] == owners[entry]], left[owners[left] != owners[entry]]
        detour = [anchors[entry], *np.roll(newest, newest[0] - entry), entry]
        path = np.insert(path, np.flatnonzero(path == anchors[entry])[0], detour)
    return np.asarray(points[path])


def _turning_points(ring: Points) -> Points:
    steps = np.roll(ring, -1, axis=0) - ring
    turns = (steps != np.roll(steps, 1, axis=0)).any(axis=1)
    return np.asarray(ring[turns] if turns.any() else ring)
