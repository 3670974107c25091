"""ROIAlign that is fast on a CPU."""

import torch
from detectron2.structures import Boxes
from torch.nn import functional

from train.backbone import STRIDES

_SIZE_AT_STRIDE_8 = 112


class Pooler(torch.nn.Module):
    """Bilinear samples at the centres of a grid over each box, from the pyramid level that suits its size.

    torchvision's CPU kernel walks one channel at a time. Here a sample is four whole rows of a table of
    feature vectors. Coordinates stay in float32, which bfloat16 would round to several pixels.
    """

    def __init__(self, side: int, size_at_stride_8: float = _SIZE_AT_STRIDE_8) -> None:
        super().__init__()
        self.side, self.size_at_stride_8 = side, size_at_stride_8

    def forward(self, features: list[torch.Tensor], boxes: list[Boxes]) -> torch.Tensor:
        corners = torch.cat([each.tensor for each in boxes]).float()
        device, channels = corners.device, features[0].shape[1]
        images = torch.repeat_interleave(torch.tensor([len(each) for each in boxes], device=device))
        table = torch.cat([level.permute(0, 2, 3, 1).reshape(-1, channels) for level in features]).float()
        shapes = torch.tensor([level.shape[2:] for level in features], device=device)
        cells = shapes.prod(dim=1)
        starts = (cells.cumsum(0) - cells) * len(boxes)

        sides = corners[:, 2:] - corners[:, :2]
        size = sides.prod(dim=1).clamp(min=1).sqrt()
        level = torch.log2(size / self.size_at_stride_8).ceil().clamp(0, len(features) - 1).long()
        stride = torch.tensor(STRIDES, device=device)[level, None, None]
        fractions = (torch.arange(self.side, device=device) + 0.5) / self.side
        last = shapes[level].flip(1)[:, :, None] - 1
        # Each is box × (x, y) × grid position, and then × (lower, upper) neighbour.
        points = (
            ((corners[:, :2, None] + sides[:, :, None] * fractions) / stride - 0.5).clamp(min=0).minimum(last)
        )
        lower = points.floor()
        neighbours = torch.stack([lower, (lower + 1).minimum(last)], dim=-1).long()
        shares = torch.stack([1 - (points - lower), points - lower], dim=-1)

        rows = (
            neighbours[:, 1] * shapes[level, 1, None, None]
            + (starts[level] + images * cells[level])[:, None, None]
        )
        indices = rows[:, :, None, :, None] + neighbours[:, 0, None, :, None, :]
        weights = shares[:, 1, :, None, :, None] * shares[:, 0, None, :, None, :]
        pooled = functional.embedding_bag(
            indices.reshape(-1, 4), table, per_sample_weights=weights.reshape(-1, 4), mode="sum"
        )
        return pooled.view(-1, self.side, self.side, channels).permute(0, 3, 1, 2)
