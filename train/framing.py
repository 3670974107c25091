"""From a picture to the size at which a model sees it, and from what it finds back to the picture.

Detection and exported models share these, so all of it is tensor arithmetic that can be traced.
"""

from collections.abc import Sequence

import torch
from detectron2.layers import shapes_to_tensor
from detectron2.structures import Boxes, Instances

_AVERAGED_BELOW = 0.7


def working_size(size: Sequence[int], working_side: float) -> tuple[torch.Tensor, torch.Tensor]:
    """The height and width to resize to, and whether that is small enough to average and not interpolate."""
    sides = shapes_to_tensor(list(size)).double()
    scale = working_side / (sides[:1] * sides[1:]).sqrt()
    return (sides * scale).round().long().clamp(min=1), scale < _AVERAGED_BELOW


def in_picture(found: Instances, size: Sequence[int]) -> Instances:
    """With boxes in the pixels of a picture of this height and width, less those that have no area."""
    zoom = shapes_to_tensor(list(size)).float() / shapes_to_tensor(list(found.image_size)).float()
    boxes = Boxes(found.pred_boxes.tensor * zoom.flip(0).repeat(2))
    return Instances(size, **{**found.get_fields(), "pred_boxes": boxes})[boxes.nonempty()]


def pasted(soft: torch.Tensor, box: torch.Tensor, rows: torch.Tensor, columns: torch.Tensor) -> torch.Tensor:
    """A square mask of chances, stretched over its box: whether it covers each of these pixels."""
    down, across = (
        _shares(rows, box[1], box[3], soft.shape[0]),
        _shares(columns, box[0], box[2], soft.shape[1]),
    )
    return down @ soft @ across.t() >= 0.5


def _shares(pixels: torch.Tensor, start: torch.Tensor, end: torch.Tensor, cells: int) -> torch.Tensor:
    """Of each cell in each pixel, by linear interpolation."""
    places = (pixels.float() + 0.5 - start) / (end - start) * cells - 0.5
    return (1 - (places.unsqueeze(1) - torch.arange(cells).float()).abs()).clamp(min=0)
