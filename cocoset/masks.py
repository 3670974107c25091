"""Masks to and from COCO's three encodings."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pycocotools import mask as coco_mask

Mask = NDArray[np.bool_]
Rle = dict[str, Any]


def encode(mask: Mask) -> Rle:
    """Compressed RLE, ready for JSON."""
    return _as_text(coco_mask.encode(np.asfortranarray(mask).view(np.uint8)))


def to_rle(segmentation: Any, height: int, width: int) -> Rle | None:
    """Polygons, plain RLE or compressed RLE as compressed RLE. None where there is no mask."""
    if isinstance(segmentation, dict):
        plain = isinstance(segmentation["counts"], list)
        return _as_text(coco_mask.frPyObjects(segmentation, *segmentation["size"])) if plain else segmentation
    shapes = polygons(segmentation)
    return _as_text(coco_mask.merge(coco_mask.frPyObjects(shapes, height, width))) if shapes else None


def polygons(segmentation: Any) -> list[list[float]]:
    """Those with three corners or more. RLE has none."""
    return [each for each in segmentation if len(each) >= 6] if isinstance(segmentation, list) else []


def decode(rle: Rle) -> Mask:
    mask: NDArray[np.uint8] = coco_mask.decode(rle)
    return mask.view(np.bool_)


def area(rle: Rle) -> int:
    return int(coco_mask.area(rle))


def box(rle: Rle) -> list[float]:
    """COCO's [x, y, width, height]."""
    return [float(value) for value in coco_mask.toBbox(rle)]


def cropped(rle: Rle) -> tuple[NDArray[np.uint8], tuple[int, int]]:
    """The mask within its box, ready for OpenCV, and that box's left and top."""
    left, top, width, height = map(int, box(rle))
    crop = decode(rle)[top : top + height, left : left + width]
    return np.ascontiguousarray(crop).view(np.uint8), (left, top)


def box_polygon(bbox: list[float]) -> list[float]:
    left, top, width, height = bbox
    return [left, top, left + width, top, left + width, top + height, left, top + height]


def _as_text(rle: Rle) -> Rle:
    return {"size": [int(side) for side in rle["size"]], "counts": rle["counts"].decode()}
