"""A trained model, applied to one picture at a time."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
import torch

from cocoset import masks
from cocoset.images import Picture
from train.detection import Detection
from train.framing import in_picture, pasted, working_size
from train.models.base import MaskRCNN, ModelSpec

_LOWEST_SCORE = 0.02


@dataclass(frozen=True)
class Detector:
    model: MaskRCNN
    spec: ModelSpec

    @torch.inference_mode()
    def detect(
        self, picture: Picture, min_score: float = _LOWEST_SCORE, with_masks: bool = True
    ) -> list[Detection]:
        size = picture.shape[:2]
        found = self.model.detect(torch.from_numpy(self.prepared(picture)), min_score, with_masks)
        found = in_picture(found.to("cpu"), size)
        detections = []
        for place, box in enumerate(found.pred_boxes.tensor):
            left, top, right, bottom = box.tolist()
            outline = _encoded(found.pred_masks[place, 0], box, *size) if with_masks else None
            number, score = int(found.pred_classes[place]), float(found.scores[place])
            detections.append(Detection(number, score, [left, top, right - left, bottom - top], outline))
        return detections

    def prepared(self, picture: Picture) -> Picture:
        """As the model is shown it."""
        size, averaged = working_size(picture.shape[:2], self.spec.working_side)
        method = cv2.INTER_AREA if averaged else cv2.INTER_LINEAR
        resized = cv2.resize(picture, size.tolist()[::-1], interpolation=method)
        if self.spec.softening:
            resized = cv2.GaussianBlur(resized, (0, 0), self.spec.softening)
        return np.asarray(resized, np.uint8)


def _encoded(soft: torch.Tensor, box: torch.Tensor, height: int, width: int) -> masks.Rle:
    """Only the box's own pixels are computed, into the column order that RLE wants."""
    left, top = (max(0, math.floor(edge)) for edge in box[:2].tolist())
    right, bottom = min(width, math.ceil(box[2])), min(height, math.ceil(box[3]))
    mask = np.zeros((height, width), bool, order="F")
    mask[top:bottom, left:right] = pasted(soft, box, torch.arange(top, bottom), torch.arange(left, right))
    return masks.encode(mask)
