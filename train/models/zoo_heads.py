"""detectron2's proposal and region heads, changed so that crowd regions are neither object nor background.

A target's Instances hold `gt_boxes`, `gt_classes` (IGNORED for a crowd region), `bitmaps` and `has_mask`.
"""

from typing import Any

import torch
from detectron2.modeling.proposal_generator import PROPOSAL_GENERATOR_REGISTRY, RPN
from detectron2.modeling.roi_heads import ROI_HEADS_REGISTRY, StandardROIHeads
from detectron2.structures import Boxes, Instances, pairwise_ioa, pairwise_iou
from torch.nn import functional
from torchvision.ops import roi_align

from train.examples.example import IGNORED


def inside_ignored(boxes: Boxes, target: Instances) -> torch.Tensor:
    """Which boxes lie mostly within a crowd region, the rule by which COCO's scoring ignores a detection."""
    return (pairwise_ioa(target.gt_boxes[target.gt_classes == IGNORED], boxes) > 0.5).any(dim=0)


@PROPOSAL_GENERATOR_REGISTRY.register()
class CrowdBlindRPN(RPN):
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


@ROI_HEADS_REGISTRY.register()
class CrowdBlindROIHeads(StandardROIHeads):
    def forward(self, images: Any, features: Any, proposals: list[Instances], targets: Any = None) -> Any:
        if not self.training:
            return super().forward(images, features, proposals)
        sampled = self.label_and_sample_proposals(proposals, targets)
        levels = [features[name] for name in self.mask_in_features]
        return sampled, {
            **self._forward_box(features, sampled),
            "mask": self._mask_loss(levels, sampled, targets),
        }

    @torch.no_grad()
    def label_and_sample_proposals(
        self, proposals: list[Instances], targets: list[Instances]
    ) -> list[Instances]:
        sampled = []
        for proposed, target in zip(proposals, targets, strict=True):
            numbers = torch.nonzero(target.gt_classes != IGNORED)[:, 0]
            objects = target.gt_boxes[numbers]
            boxes = Boxes.cat([proposed.proposal_boxes, objects])
            nearest, label = self.proposal_matcher(pairwise_iou(objects, boxes))
            kept = (label == 1) | ~inside_ignored(boxes, target)
            boxes, nearest = boxes[kept], nearest[kept]
            chosen, classes = self._sample_proposals(nearest, label[kept], target.gt_classes[numbers])
            regions = Instances(target.image_size, proposal_boxes=boxes[chosen], gt_classes=classes)
            if len(objects):
                regions.gt_boxes, regions.gt_numbers = objects[nearest[chosen]], numbers[nearest[chosen]]
            sampled.append(regions)
        return sampled

    def _mask_loss(
        self, levels: list[torch.Tensor], sampled: list[Instances], targets: list[Instances]
    ) -> Any:
        """Only of the objects that have masks."""
        boxes, classes, wanted, side = [], [], [], 2 * self.mask_pooler.output_size[0]
        for regions, target in zip(sampled, targets, strict=True):
            regions = regions[regions.gt_classes < self.num_classes]
            if len(regions):
                regions = regions[target.has_mask[regions.gt_numbers]]
                rois = torch.cat([regions.gt_numbers[:, None], regions.proposal_boxes.tensor], dim=1)
                wanted.append(
                    roi_align(target.bitmaps[:, None].float(), rois, side, aligned=True)[:, 0] >= 0.5
                )
            boxes.append(regions.proposal_boxes)
            classes.append(regions.gt_classes)
        if not sum(map(len, boxes)):
            # Every member of a team must give every weight a gradient.
            return 0 * sum(parameter.sum() for parameter in self.mask_head.parameters())
        logits = self.mask_head.layers(self.mask_pooler(levels, boxes))
        own = logits[torch.arange(len(logits)), torch.cat(classes)]
        return functional.binary_cross_entropy_with_logits(own, torch.cat(wanted).float())
