"""A Mask R-CNN that learns much from few steps, at a size that a CPU can train."""

import torch
from detectron2.layers import shapes_to_tensor
from detectron2.structures import Boxes, Instances
from torch.nn import functional

from train.devices import mixed_precision
from train.examples.example import PADDING_GREY, Example
from train.models.backbone import STRIDES, Pyramid
from train.models.base import MaskRCNN, ModelSpec
from train.models.batch import Batch, collate
from train.models.boxes import iou
from train.models.dense import DenseProposer, Guesses, dense_losses
from train.models.regions import RegionHeads
from train.models.suppression import suppress

_MAX_PROPOSALS = 1500
_MAX_DETECTIONS = 100
_SUPPRESSED_IOU = 0.5
_VOTING_IOU = 0.6


class CompactRCNN(MaskRCNN):
    def __init__(self, spec: ModelSpec, pretrained: bool) -> None:
        network, classes = spec.network, len(spec.classes)
        pyramid = Pyramid(network, pretrained)
        super().__init__(
            backbone=pyramid,
            proposal_generator=DenseProposer(network.pyramid_channels, network.tower_layers, classes),
            roi_heads=RegionHeads(network, classes),
            pixel_mean=[255 * value for value in pyramid.body.pretrained_cfg["mean"]],
            pixel_std=[255 * value for value in pyramid.body.pretrained_cfg["std"]],
            input_format="RGB",
        )
        self._mask_regions = network.mask_regions

    def collate(self, examples: list[Example]) -> Batch:
        return collate(examples, self._mask_regions)

    def forward(self, batch: Batch) -> dict[str, torch.Tensor]:
        batch = Batch(*(each.to(self.device, non_blocking=True) for each in batch))
        with mixed_precision(self.device):
            guesses, features = self._look(batch.pictures)
            return {**dense_losses(guesses, batch), **self.roi_heads.losses(features, guesses, batch)}

    def detect(self, picture: torch.Tensor, min_score: float, with_masks: bool) -> Instances:
        """In float32, as an exported model is: bfloat16 would move the boxes."""
        size = picture.shape[:2]
        below, right = (-side % STRIDES[-1] for side in size)
        padded = functional.pad(picture.to(self.device), (0, 0, 0, right, 0, below), value=PADDING_GREY)
        guesses, features = self._look(padded[None])
        boxes, scores, classes = self._candidates(guesses, features)
        boxes = boxes.clamp(min=0).minimum(shapes_to_tensor([size[1], size[0]] * 2).to(boxes))
        likely = (scores >= min_score).nonzero()[:, 0]
        kept = likely[suppress(boxes[likely], scores[likely], classes[likely], _SUPPRESSED_IOU)]
        kept = kept[:_MAX_DETECTIONS]
        # The boxes that one suppresses are evidence too, so it becomes their weighted mean.
        votes = (iou(boxes[kept, None], boxes) > _VOTING_IOU) * (classes[kept, None] == classes) * scores**2
        voted = votes @ boxes / votes.sum(1, keepdim=True).clamp(min=1e-12)
        found = Instances(size, pred_boxes=Boxes(voted), scores=scores[kept], pred_classes=classes[kept])
        if with_masks:
            # One spare box, since ONNX cannot reshape an empty batch.
            logits = self.roi_heads.outline(features, torch.cat([voted, boxes[:1]])[None])
            found.pred_masks = logits[0, :-1, None].sigmoid()
        return found

    def _look(self, pictures: torch.Tensor) -> tuple[Guesses, torch.Tensor]:
        levels = self.backbone((pictures.permute(0, 3, 1, 2) - self.pixel_mean) / self.pixel_std)
        guesses, finest = self.proposal_generator(levels)
        return guesses, self.roi_heads.narrow(finest)

    def _candidates(self, guesses: Guesses, features: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """Boxes, scores and classes for one picture, each the mean of what the two stages say."""
        chances = guesses.logits[0].sigmoid()
        first, places = chances.flatten().topk((chances > 0.01).sum().clamp(1, _MAX_PROPOSALS))
        proposals, classes = guesses.boxes[0, places // chances.shape[1]], places % chances.shape[1]
        logits, refined = self.roi_heads.refine(features, proposals[None])
        second = logits[0].gather(1, classes[:, None])[:, 0].sigmoid()
        return (proposals + refined[0]) / 2, (first * second).sqrt(), classes

    def pretrained_part(self) -> torch.nn.Module:
        return self.backbone.body

    def class_layers(self) -> dict[str, int]:
        return {"proposal_generator.classes": 1, "roi_heads.classes": 1}
