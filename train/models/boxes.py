"""Arithmetic on boxes of (left, top, right, bottom), in the last axis of tensors that broadcast."""

import torch

_TINY = 1e-6


def sides(boxes: torch.Tensor) -> torch.Tensor:
    return boxes[..., 2:] - boxes[..., :2]


def area(boxes: torch.Tensor) -> torch.Tensor:
    width, height = sides(boxes).clamp(min=0).unbind(-1)
    return width * height


def intersection(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    return area(torch.cat([torch.maximum(a[..., :2], b[..., :2]), torch.minimum(a[..., 2:], b[..., 2:])], -1))


def iou(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    common = intersection(a, b)
    return common / (area(a) + area(b) - common + _TINY)


def giou_loss(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    """torchvision's indexes by a mask, which makes a GPU wait."""
    common = intersection(a, b)
    union = area(a) + area(b) - common + _TINY
    hull = area(torch.cat([torch.minimum(a[..., :2], b[..., :2]), torch.maximum(a[..., 2:], b[..., 2:])], -1))
    return 2 - common / union - union / (hull + _TINY)


def taken(boxes: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
    """From each picture's boxes, those at its places."""
    return boxes.gather(1, places[..., None].expand(-1, -1, 4))
