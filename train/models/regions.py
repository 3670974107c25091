"""The second stage: a closer look at each proposed box, and the mask in it."""

import torch
from torch import nn
from torch.nn import functional

from train.config import Network
from train.examples.example import IGNORED
from train.models.backbone import STRIDES, convolution
from train.models.batch import MASK_SIDE, Batch
from train.models.boxes import area, giou_loss, intersection, iou, sides, taken
from train.models.dense import Guesses
from train.models.pooling import pool

_GRID = 7
_CONTEXT = 0.15
_MATCHING_IOU = 0.45


class RegionHeads(nn.Module):
    """One box regressor and one mask serve all classes, so that they learn from every example."""

    def __init__(self, network: Network, classes: int) -> None:
        super().__init__()
        self.regions, channels, width = network.regions, network.pyramid_channels // 2, network.box_channels
        self.narrow = nn.Conv2d(network.pyramid_channels, channels, 1)
        self.box_head = nn.Sequential(
            nn.Flatten(),
            nn.Linear(channels * _GRID**2, width),
            nn.LayerNorm(width),
            nn.SiLU(),
            nn.Linear(width, width),
            nn.SiLU(),
        )
        self.classes, self.shifts = nn.Linear(width, classes), nn.Linear(width, 4)
        for layer, bias in ((self.classes, -3), (self.shifts, 0)):
            nn.init.normal_(layer.weight, std=0.003)
            nn.init.constant_(layer.bias, bias)
        self.mask_head = nn.Sequential(
            convolution(channels, channels),
            convolution(channels, channels),
            nn.Conv2d(channels, 4, 3, padding=1),
            nn.PixelShuffle(2),
        )

    def refine(self, features: torch.Tensor, boxes: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Each box's logits, and a better box. `features` come from `narrow`."""
        size = sides(boxes).clamp(min=2)
        outwards = torch.cat([-size, size], -1)
        pooled = pool(features, boxes + _CONTEXT * outwards, _GRID, STRIDES[0])
        hidden = self.box_head(pooled).unflatten(0, boxes.shape[:2])
        shifts = (0.2 * self.shifts(hidden).float()).clamp(-0.48, 1)
        return self.classes(hidden).float(), boxes + shifts * outwards

    def outline(self, features: torch.Tensor, boxes: torch.Tensor) -> torch.Tensor:
        logits = self.mask_head(pool(features, boxes, MASK_SIDE // 2, STRIDES[0]))
        return logits.float().view(*boxes.shape[:2], MASK_SIDE, MASK_SIDE)

    def losses(self, features: torch.Tensor, guesses: Guesses, batch: Batch) -> dict[str, torch.Tensor]:
        proposals = self._sample(guesses, batch)
        owners, matched, taught = label(proposals, batch)
        logits, boxes = self.refine(features, proposals)
        wanted, classes = taken(batch.boxes, owners), torch.arange(logits.shape[-1], device=logits.device)
        # A score is taught to be the box's IoU, so that tight boxes rank above loose ones.
        quality = iou(boxes.detach(), wanted) * matched
        scores = (batch.classes.gather(1, owners)[..., None] == classes) * quality[..., None]
        errors = functional.binary_cross_entropy_with_logits(logits, scores, reduction="none")
        total, has_mask = matched.sum().clamp(min=4 * len(boxes)), batch.masks[..., 0, 0] >= 0
        mask_errors = functional.binary_cross_entropy_with_logits(
            self.outline(features, batch.mask_boxes), batch.masks.clamp(min=0), reduction="none"
        )
        return {
            "class": (errors * taught[..., None]).sum() / total,
            "box": 4 * (giou_loss(boxes, wanted) * matched).sum() / total,
            "mask": 2 * (mask_errors.mean((2, 3)) * has_mask).sum() / has_mask.sum().clamp(min=1),
        }

    @torch.no_grad()
    def _sample(self, guesses: Guesses, batch: Batch) -> torch.Tensor:
        """Half are drawn from the first stage's likelier boxes, and half are near misses of the objects."""
        scores, count = guesses.logits.sigmoid().amax(-1), self.regions // 2
        likely = (
            (scores.clamp(max=0.15) * torch.rand_like(scores) ** 2).topk(min(count, scores.shape[1])).indices
        )
        lots = torch.rand(len(scores), count, batch.classes.shape[1], device=scores.device)
        objects = taken(batch.boxes, (lots * (batch.classes >= 0)[:, None]).argmax(-1))
        errors = (0.2 * torch.randn_like(objects) * torch.rand_like(objects[..., :1])).clamp(-0.4, 0.4)
        return torch.cat([taken(guesses.boxes, likely), objects + errors * sides(objects).repeat(1, 1, 2)], 1)


def label(proposals: torch.Tensor, batch: Batch) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """For each proposal: its nearest object, whether it matches that, and whether it is taught at all.

    One that lies mostly within a crowd region is not, the rule by which COCO's scoring ignores a detection.
    """
    pairs, classes = (proposals[:, :, None], batch.boxes[:, None]), batch.classes[:, None]
    overlaps, owners = (iou(*pairs) * (classes >= 0)).max(-1)
    in_crowd = ((intersection(*pairs) > 0.5 * area(pairs[0])) & (classes == IGNORED)).any(-1)
    matched = overlaps > _MATCHING_IOU
    return owners, matched, matched | ~in_crowd
