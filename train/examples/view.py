"""A square of a picture at the working scale, turned, with all that is known about it."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from cocoset.images import Picture
from train.config import Augment
from train.examples.decoded import CutOut, Decoded
from train.examples.example import IGNORED, PADDING_GREY, Bitmap, Thing

_CENTRED_ON_AN_OBJECT = 0.8
_MIN_PIXELS = 16
_MIN_SHARE_LEFT = 0.15
_MIN_VISIBLE_FRACTION = 0.1


@dataclass(frozen=True)
class Shown:
    source: CutOut
    bitmap: Bitmap
    full_area: float
    """Its pixels, were it neither cut by the square's edge nor pasted over."""

    def thing(self) -> Thing | None:
        area, source = cv2.countNonZero(self.bitmap), self.source
        share = area / self.full_area
        too_little = share < _MIN_SHARE_LEFT or share * source.visible_fraction < _MIN_VISIBLE_FRACTION
        number = IGNORED if too_little or area < _MIN_PIXELS else source.class_number
        return Thing(number, self.bitmap, source.has_mask) if area else None


@dataclass(frozen=True)
class View:
    picture: Picture
    objects: list[Shown]
    distractors: NDArray[np.uint8]
    depth: NDArray[np.float32] | None


def draw_view(
    rng: np.random.Generator,
    decoded: Decoded,
    depth: NDArray[np.float32] | None,
    side: int,
    working_side: float,
    augment: Augment,
) -> View:
    warp = _draw_warp(rng, decoded, side, working_side, augment)
    zoom = abs(np.linalg.det(warp[:, :2]))
    objects = []
    for each in decoded.objects:
        own = warp @ [[1, 0, each.origin[0]], [0, 1, each.origin[1]], [0, 0, 1]]
        rows, columns = each.coverage.shape
        corners = np.array([[x, y, 1] for x in (-1, columns) for y in (-1, rows)]) @ own.T
        if (corners.max(axis=0) > 0).all() and (corners.min(axis=0) < side).all():
            _, bitmap = cv2.threshold(_warped(each.coverage, own, side), 127, 255, cv2.THRESH_BINARY)
            objects.append(
                Shown(each, np.asarray(bitmap, np.uint8), cv2.sumElems(each.coverage)[0] / 255 * zoom)
            )
    distractors = np.zeros((1, 1), np.uint8) if decoded.distractors is None else decoded.distractors
    return View(
        _warped(decoded.picture, warp, side, fill=PADDING_GREY),
        objects,
        _warped(distractors, warp, side, cv2.INTER_NEAREST),
        None if depth is None else _warped(depth, warp, side, cv2.INTER_NEAREST, np.inf),
    )


def _draw_warp(
    rng: np.random.Generator, decoded: Decoded, side: int, working_side: float, augment: Augment
) -> NDArray[np.float64]:
    """The 2×3 map from the picture's pixels to the square's."""
    size, objects = np.array(decoded.picture.shape[1::-1], float), decoded.objects
    scale = working_side / np.sqrt(size.prod()) * np.exp(rng.uniform(*np.log(augment.scale)))
    # A turned box is no longer tight, so only objects with masks may turn.
    may_turn = all(each.has_mask for each in objects) and rng.random() < 0.5
    angle = rng.uniform(-augment.rotation, augment.rotation) if may_turn else 0
    half, centre = side / scale / 2, rng.uniform(0, size)
    if objects and rng.random() < _CENTRED_ON_AN_OBJECT:
        chosen = objects[rng.integers(len(objects))]
        centre = chosen.origin + np.array(chosen.coverage.shape[::-1]) / 2 + rng.uniform(-0.7, 0.7, 2) * half
    centre = np.clip(centre, np.minimum(half, size / 2), np.maximum(size - half, size / 2)) - 0.5
    warp = np.asarray(cv2.getRotationMatrix2D(tuple(centre), angle, scale), float)
    warp[:, 2] += (side - 1) / 2 - centre
    if augment.mirror and rng.random() < 0.5:
        warp[0] = [0, 0, side - 1] - warp[0]
    return warp


def _warped(
    array: NDArray[Any],
    warp: NDArray[np.float64],
    side: int,
    interpolation: int = cv2.INTER_LINEAR,
    fill: float = 0,
) -> NDArray[Any]:
    return cv2.warpAffine(array, warp, (side, side), flags=interpolation, borderValue=(fill,) * 3)
