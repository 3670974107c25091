"""detectron2's proposal and region heads, changed so that crowd regions are neither object nor background.

A target's Instances hold `gt_boxes`, `gt_classes` (IGNORED for a crowd region), `bitmaps` and `has_mask`.
"""

from typing import Any

import torch
from detectron2.modeling.proposal_generator import RPN
from detectron2.modeling.roi_heads import StandardROIHeads
from detectron2.structures import Boxes, Instances, pairwise_ioa, pairwise_iou
from torch.nn import functional
from torchvision.ops import roi_align

IGNORED = -1


def inside_ignored(boxes: Boxes, target: Instances) -> torch.Tensor:
    """Which boxes lie mostly within a crowd region, the rule by which COCO's scoring ignores a detection."""
    return (pairwise_ioa(target.gt_boxes[target.gt_classes == IGNORED], boxes) > 0.5).any(dim=0)


class Proposer(RPN):
    @torch.no_grad()
    def label_and_sample_anchors(
        self, anchors: list[Boxes], targets: list[Instances]
    ) -> tuple[list[torch.Tensor], list[torch.Tensor]]:
        boxes, labels, matched = Boxes.cat(anchors), [], []
        for target in targets:
            objects = target.gt_boxes[target.gt_classes != IGNORED]
            nearest, label = self.anchor_matcher(pairwise_iou(objects, boxes))
            label[(label == 0) & inside_ignored(boxes, target)] = -1
            labels.append(self._subsample_labels(label))
            matched.append(objects.tensor[nearest] if len(objects) else torch.zeros_like(boxes.tensor))
        return labels, matched

    def predict_proposals(self, anchors: Any, logits: Any, deltas: Any, image_sizes: Any) -> Any:
        return super().predict_proposals(anchors, [level.float() for level in logits], deltas, image_sizes)


class RegionHeads(StandardROIHeads):
    def __init__(self, *, mask_regions: int, **parts: Any) -> None:
        super().__init__(**parts)
        self.mask_regions = mask_regions

    def forward(self, images: Any, features: Any, proposals: list[Instances], targets: Any = None) -> Any:
        levels = [features[name] for name in self.box_in_features]
        if not self.training:
            return self.forward_with_given_boxes(features, self._detect(levels, proposals)), {}
        sampled = self.label_and_sample_proposals(proposals, targets)
        losses = self.box_predictor.losses(self._score(levels, sampled), sampled)
        return sampled, {**losses, "loss_mask": self._mask_loss(levels, sampled, targets)}

    @torch.no_grad()
    def label_and_sample_proposals(
        self, proposals: list[Instances], targets: list[Instances]
    ) -> list[Instances]:
        sampled = []
        for proposed, target in zip(proposals, targets, strict=True):
            numbers = torch.nonzero(target.gt_classes != IGNORED)[:, 0]
            objects = target.gt_boxes[numbers]
            boxes = Boxes.cat([proposed.proposal_boxes, objects, _jittered(objects)])
            nearest, label = self.proposal_matcher(pairwise_iou(objects, boxes))
            kept = (label == 1) | ~inside_ignored(boxes, target)
            boxes, nearest = boxes[kept], nearest[kept]
            chosen, classes = self._sample_proposals(nearest, label[kept], target.gt_classes[numbers])
            regions = Instances(target.image_size, proposal_boxes=boxes[chosen], gt_classes=classes)
            if len(objects):
                regions.gt_boxes, regions.gt_numbers = objects[nearest[chosen]], numbers[nearest[chosen]]
            sampled.append(regions)
        return sampled

    def _score(
        self, levels: list[torch.Tensor], regions: list[Instances]
    ) -> tuple[torch.Tensor, torch.Tensor]:
        pooled = self.box_pooler(levels, [each.proposal_boxes for each in regions])
        scores, deltas = self.box_predictor(self.box_head(pooled))
        return scores.float(), deltas.float()

    def _detect(self, levels: list[torch.Tensor], proposals: list[Instances]) -> list[Instances]:
        return list(self.box_predictor.inference(self._score(levels, proposals), proposals)[0])

    def _mask_loss(
        self, levels: list[torch.Tensor], sampled: list[Instances], targets: list[Instances]
    ) -> Any:
        """Over a few regions per image, and only of objects that have masks."""
        boxes, wanted, side = [], [], 2 * self.mask_pooler.side
        for regions, target in zip(sampled, targets, strict=True):
            chosen = torch.nonzero(regions.gt_classes < self.num_classes)[:, 0]
            if len(chosen):
                chosen = chosen[target.has_mask[regions.gt_numbers[chosen]]][: self.mask_regions]
                rois = torch.cat(
                    [regions.gt_numbers[chosen, None], regions.proposal_boxes.tensor[chosen]], dim=1
                )
                wanted.append(
                    roi_align(target.bitmaps[:, None].float(), rois, side, sampling_ratio=2, aligned=True)
                )
            boxes.append(regions.proposal_boxes[chosen])
        if not sum(map(len, boxes)):
            # Every member of a team must give every weight a gradient.
            return 0 * sum(parameter.sum() for parameter in self.mask_head.parameters())
        logits = self.mask_head.layers(self.mask_pooler(levels, boxes))
        return functional.binary_cross_entropy_with_logits(logits.float(), torch.cat(wanted))


def _jittered(boxes: Boxes, copies: int = 3) -> Boxes:
    """Near misses, so that the heads have examples before the proposals are any good."""
    corners = boxes.tensor.repeat(copies, 1)
    sides = (corners[:, 2:] - corners[:, :2]).repeat(1, 2)
    return Boxes(corners + sides * (0.1 * torch.randn_like(corners)).clamp(-0.3, 0.3))
