"""A trained run, applied to one picture at a time."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from detectron2.layers import paste_masks_in_image

from cocoset import masks
from cocoset.images import Picture
from train.model import mixed_precision
from train.runs import load_model

# Cameras sharpen, and in their finest detail photos differ most from the crops that the model learnt on.
_SOFTENING_PIXELS = 1.0


@dataclass(frozen=True)
class Detection:
    class_number: int
    score: float
    bbox: list[float]
    """COCO's [x, y, width, height]."""
    segmentation: masks.Rle


class Detector:
    def __init__(self, run: Path) -> None:
        self._model, self.spec = load_model(run)

    @torch.inference_mode()
    def detect(self, picture: Picture, min_score: float) -> list[Detection]:
        height, width = picture.shape[:2]
        scale = self.spec.working_side / np.sqrt(width * height)
        size = max(1, round(width * scale)), max(1, round(height * scale))
        resized = cv2.resize(picture, size, interpolation=cv2.INTER_AREA if scale < 0.7 else cv2.INTER_LINEAR)
        resized = cv2.GaussianBlur(resized, (0, 0), _SOFTENING_PIXELS)
        self._model.roi_heads.box_predictor.test_score_thresh = min_score
        with mixed_precision():
            inputs = [{"image": torch.from_numpy(resized).permute(2, 0, 1)}]
            found = self._model.inference(inputs, do_postprocess=False)[0].to("cpu")
        found.pred_boxes.scale(width / size[0], height / size[1])
        found = found[found.pred_boxes.nonempty()]
        detections = []
        for number, score, box, soft_mask in zip(
            found.pred_classes.tolist(),
            found.scores.tolist(),
            found.pred_boxes.tensor,
            found.pred_masks,
            strict=True,
        ):
            # One at a time: a hundred masks of a phone's photo would fill a gigabyte.
            mask = paste_masks_in_image(soft_mask.float(), box[None], (height, width))[0].numpy()
            left, top, right, bottom = box.tolist()
            detections.append(
                Detection(number, score, [left, top, right - left, bottom - top], masks.encode(mask))
            )
        return detections
