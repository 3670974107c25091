"""ROIAlign as two matrix products, which is fast on a CPU and the same on any device."""

import torch

from train.models.boxes import sides


def pool(features: torch.Tensor, boxes: torch.Tensor, side: int, stride: int) -> torch.Tensor:
    """Bilinear samples on a grid over each picture's boxes, widened to an average where the grid is coarse.

    Coordinates stay in float32, which bfloat16 would round to several pixels.
    """
    pictures, channels, height, width = features.shape
    steps = sides(boxes)[..., None] / (side * stride)
    centres = boxes[..., :2, None] / stride + steps * (torch.arange(side, device=boxes.device) + 0.5) - 0.5
    reach = steps.clamp(min=1)

    def weights(axis: int, cells: int) -> torch.Tensor:
        distances = (centres[..., axis, :, None] - torch.arange(cells, device=boxes.device)).abs()
        radius = reach[..., axis, :, None]
        return (1 - distances / radius).clamp(min=0) / radius

    table = features.permute(0, 2, 3, 1).reshape(pictures, height, width * channels)
    rows = torch.bmm(weights(1, height).flatten(1, 2), table).view(-1, side, width, channels)
    return (weights(0, width).view(-1, 1, side, width) @ rows).permute(0, 3, 1, 2)
