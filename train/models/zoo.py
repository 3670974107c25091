"""Mask R-CNN just as detectron2's model zoo defines it, but for crowds and objects that have no mask."""

from typing import Any

import numpy as np
import torch
from detectron2 import model_zoo
from detectron2.checkpoint import DetectionCheckpointer
from detectron2.modeling import GeneralizedRCNN
from detectron2.structures import Boxes, Instances
from detectron2.utils.events import EventStorage
from detectron2.utils.file_io import PathManager

from cocoset.errors import UserError
from train.examples.example import Example
from train.models.base import MaskRCNN, ModelSpec
from train.models.zoo_heads import CrowdBlindROIHeads, CrowdBlindRPN

NAMES = tuple(f"mask_rcnn_{each}" for each in ("R_50_FPN_3x", "R_101_FPN_3x", "X_101_32x8d_FPN_3x"))

# iopath's event log prints a traceback wherever its optional back end is not installed.
PathManager.set_logging(False)


class ZooRCNN(MaskRCNN):
    """It stays in float32: under bfloat16, ROIAlign rounds box coordinates to several pixels."""

    def __init__(self, spec: ModelSpec, pretrained: bool) -> None:
        network = spec.network
        if network.backbone not in NAMES:
            raise UserError(f"network.backbone = '{network.backbone}': for `zoo`, use {', '.join(NAMES)}.")
        name = f"COCO-InstanceSegmentation/{network.backbone}.yaml"
        settings = model_zoo.get_config(name)
        settings.MODEL.PROPOSAL_GENERATOR.NAME = CrowdBlindRPN.__name__
        settings.MODEL.ROI_HEADS.NAME = CrowdBlindROIHeads.__name__
        settings.MODEL.ROI_HEADS.NUM_CLASSES = len(spec.classes)
        settings.MODEL.ROI_HEADS.BATCH_SIZE_PER_IMAGE = network.regions
        super().__init__(**GeneralizedRCNN.from_config(settings))
        if pretrained:
            self._load(str(network.weights or model_zoo.get_checkpoint_url(name)))

    def _load(self, source: str) -> None:
        """All but the layers that have a row for each class must be there."""
        reader = DetectionCheckpointer(self)
        try:
            stored = reader._load_file(reader.path_manager.get_local_path(source))["model"]
        except Exception as error:
            # Downloads and pickles raise many kinds.
            raise UserError(
                f"The weights {source} cannot be had: {error}. Name a copy of them as network.weights."
            ) from None
        state = self.state_dict()
        for key in (key for key in state if key.rpartition(".")[0] not in self.class_layers()):
            if key not in stored or stored[key].shape != state[key].shape:
                raise UserError(f"{source} holds another network's weights: it has no {key} that fits.")
            state[key] = torch.as_tensor(stored[key])
        self.load_state_dict(state)

    def collate(self, examples: list[Example]) -> list[dict[str, Any]]:
        return [
            {"image": _as_bgr(torch.from_numpy(each.picture)), "instances": _instances(each)}
            for each in examples
        ]

    def forward(self, batch: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
        with EventStorage():
            return {name.removeprefix("loss_"): loss for name, loss in super().forward(batch).items()}

    def detect(self, picture: torch.Tensor, min_score: float, with_masks: bool) -> Instances:
        self.roi_heads.box_predictor.test_score_thresh, self.roi_heads.mask_on = min_score, with_masks
        [found] = self.inference([{"image": _as_bgr(picture)}], do_postprocess=False)
        self.roi_heads.mask_on = True
        return found

    def pretrained_part(self) -> torch.nn.Module:
        return self.backbone.bottom_up

    def class_layers(self) -> dict[str, int]:
        return {
            "roi_heads.box_predictor.cls_score": 1,
            "roi_heads.box_predictor.bbox_pred": 4,
            "roi_heads.mask_head.predictor": 1,
        }


def _as_bgr(picture: torch.Tensor) -> torch.Tensor:
    return picture.permute(2, 0, 1).flip(0)


def _instances(example: Example) -> Instances:
    size, things = example.picture.shape[:2], example.things
    return Instances(
        size,
        gt_boxes=Boxes(torch.tensor([each.box for each in things], dtype=torch.float32)),
        gt_classes=torch.tensor([each.class_number for each in things], dtype=torch.int64),
        bitmaps=torch.from_numpy(np.array([each.bitmap for each in things], bool).reshape(-1, *size)),
        has_mask=torch.tensor([each.has_mask for each in things], dtype=torch.bool),
    )
