"""The first stage: a class and a box at every cell of the pyramid.

A region proposal network learns from a sample of its anchors, and knows no classes. This learns from every
cell, so a short run goes further. Cells are assigned to objects as in TOOD (Feng et al. 2021), and each side
of a box is a distribution over distances, as in Generalized Focal Loss (Li et al. 2020).
"""

from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional

from train.examples.example import IGNORED
from train.models.backbone import STRIDES, convolution
from train.models.batch import Batch
from train.models.boxes import giou_loss, iou, sides, taken

_BINS = 16
_CELLS_PER_OBJECT = 10


class Guesses(NamedTuple):
    """For each cell of all the levels in a row. The first three have an axis for the picture before that."""

    logits: torch.Tensor
    log_chances: torch.Tensor
    """For each side of the box, of its lying 0, 1, 2… strides away."""
    boxes: torch.Tensor
    centres: torch.Tensor
    strides: torch.Tensor


class DenseProposer(nn.Module):
    def __init__(self, channels: int, layers: int, classes: int) -> None:
        super().__init__()
        self.tower = nn.Sequential(*(convolution(channels, channels) for _ in range(layers)))
        self.classes, self.distances = nn.Linear(channels, classes), nn.Linear(channels, 4 * _BINS)
        for layer in (self.classes, self.distances):
            nn.init.normal_(layer.weight, std=0.01)
        # At first nothing is an object, and boxes are about six cells wide.
        nn.init.constant_(self.classes.bias, -6)
        self.distances.bias.data = -0.3 * torch.arange(_BINS).repeat(4)

    def forward(self, levels: list[torch.Tensor]) -> tuple[Guesses, torch.Tensor]:
        """Also returns the finest level's features, for the second stage."""
        levels = [self.tower(level) for level in levels]
        cells = torch.cat([level.permute(0, 2, 3, 1).flatten(1, 2) for level in levels], 1)
        grids = [_centres(level) * stride for level, stride in zip(levels, STRIDES, strict=True)]
        centres = torch.cat(grids)
        strides = torch.cat(
            [torch.full_like(grid[:, :1], each) for grid, each in zip(grids, STRIDES, strict=True)]
        )
        log_chances = self.distances(cells).float().unflatten(-1, (4, _BINS)).log_softmax(-1)
        distances = (log_chances.exp() * torch.arange(_BINS, device=cells.device)).sum(-1) * strides
        boxes = torch.cat([centres - distances[..., :2], centres + distances[..., 2:]], -1)
        return Guesses(self.classes(cells).float(), log_chances, boxes, centres, strides), levels[0]


def _centres(level: torch.Tensor) -> torch.Tensor:
    rows, columns = (torch.arange(each, device=level.device) for each in level.shape[2:])
    return torch.stack(torch.meshgrid(columns, rows, indexing="xy"), -1).view(-1, 2) + 0.5


def dense_losses(guesses: Guesses, batch: Batch) -> dict[str, torch.Tensor]:
    owners, quality, taught = assign(guesses, batch)
    classes = torch.arange(guesses.logits.shape[-1], device=owners.device)
    scores = (batch.classes.gather(1, owners)[..., None] == classes) * quality[..., None]
    boxes, centres = taken(batch.boxes, owners), guesses.centres
    distances = torch.cat([centres - boxes[..., :2], boxes[..., 2:] - centres], -1) / guesses.strides
    distances = distances.clamp(0, _BINS - 1.01)[..., None]
    below, above = (guesses.log_chances.gather(-1, distances.long() + each) for each in (0, 1))
    # The floor keeps a batch with hardly an object from taking a huge step.
    total = quality.sum().clamp(min=3 * len(owners))
    errors = functional.binary_cross_entropy_with_logits(guesses.logits, scores, reduction="none")
    return {
        "proposal_class": (errors * taught[..., None]).sum() / total,
        "proposal_box": 4 * (giou_loss(guesses.boxes, boxes) * quality).sum() / total,
        "proposal_sides": -0.8 * (below.lerp(above, distances.frac()).mean((2, 3)) * quality).sum() / total,
    }


@torch.no_grad()
def assign(guesses: Guesses, batch: Batch) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """For each cell: its object, the score that it should give (0 for background), and whether it is taught.

    An object gets the cells within its box that already find it best. Axes below are picture, object, cell.
    """
    boxes, classes = batch.boxes[:, :, None], batch.classes[..., None]
    # Even the smallest object holds the centre of a cell.
    reach = (sides(boxes) / 2).clamp(min=STRIDES[0] / 2 + 0.01)
    inside = ((guesses.centres - (boxes[..., :2] + boxes[..., 2:]) / 2).abs() < reach).all(-1)
    overlaps = iou(boxes, guesses.boxes[:, None]) * (inside & (classes >= 0))
    scores = guesses.logits.sigmoid().mT.gather(1, classes.clamp(min=0).expand_as(overlaps))
    merit = scores.sqrt() * overlaps**6
    chosen = (merit >= merit.topk(_CELLS_PER_OBJECT).values[..., -1:]) & (merit > 0)
    owners = (overlaps * chosen).argmax(1)
    chosen &= owners[:, None] == torch.arange(boxes.shape[1], device=owners.device)[:, None]
    merit, best_overlap = merit * chosen, (overlaps * chosen).amax(-1, keepdim=True)
    quality = (merit / merit.amax(-1, keepdim=True).clamp(min=1e-30) * best_overlap).amax(1)
    return owners, quality, chosen.any(1) | ~(inside & (classes == IGNORED)).any(1)
