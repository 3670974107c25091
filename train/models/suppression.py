"""Non-maximum suppression within each class."""

import torch
from detectron2.layers import batched_nms

from train.models.boxes import iou


def suppress(
    boxes: torch.Tensor, scores: torch.Tensor, classes: torch.Tensor, overlap: float
) -> torch.Tensor:
    """The places of the boxes that no better one overlaps by more than this IoU, best first."""
    if not torch.jit.is_tracing() or torch.onnx.is_in_onnx_export():
        return batched_nms(boxes, scores, classes, overlap)
    # With torchvision's operator in it, a TorchScript file would not load in plain torch.
    rivals = (iou(boxes[:, None], boxes) > overlap) & (classes[:, None] == classes)
    return _greedy(rivals, scores.argsort(descending=True))


@torch.jit.script_if_tracing
def _greedy(rivals: torch.Tensor, left: torch.Tensor) -> torch.Tensor:
    kept = left[:0]
    while len(left) > 0:
        kept = torch.cat([kept, left[:1]])
        left = left[1:][~rivals[left[0], left[1:]]]
    return kept
