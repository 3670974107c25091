"""A trained model, applied to one picture at a time."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from detectron2.layers import paste_masks_in_image

from cocoset import masks
from cocoset.images import Picture
from train.detection import Detection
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
        height, width = picture.shape[:2]
        scale = self.spec.working_side / np.sqrt(width * height)
        size = max(1, round(width * scale)), max(1, round(height * scale))
        resized = cv2.resize(picture, size, interpolation=cv2.INTER_AREA if scale < 0.7 else cv2.INTER_LINEAR)
        if self.spec.softening:
            resized = cv2.GaussianBlur(resized, (0, 0), self.spec.softening)
        found = self.model.detect(torch.from_numpy(resized), min_score, with_masks).to("cpu")
        found.pred_boxes.scale(width / size[0], height / size[1])
        found = found[found.pred_boxes.nonempty()]
        detections = []
        for place, (left, top, right, bottom) in enumerate(found.pred_boxes.tensor.tolist()):
            outline = None
            if with_masks:
                # One at a time: a hundred masks of a phone's photo would fill a gigabyte.
                soft, box = found.pred_masks[place].float(), found.pred_boxes[place]
                outline = masks.encode(paste_masks_in_image(soft, box, (height, width))[0].numpy())
            number, score = int(found.pred_classes[place]), float(found.scores[place])
            detections.append(Detection(number, score, [left, top, right - left, bottom - top], outline))
        return detections
