"""Examples as the compact model takes them: padded to equal lengths, so that no step loops over pictures."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from train.examples.example import IGNORED, Bitmap, Example

ABSENT = -2
"""The class of padding."""
MASK_SIDE = 28

_MASK_BOX_JITTER = 0.05


class Batch(NamedTuple):
    pictures: torch.Tensor
    boxes: torch.Tensor
    classes: torch.Tensor
    mask_boxes: torch.Tensor
    """Near the boxes of a few objects that have masks, as detections will be."""
    masks: torch.Tensor
    """What lies in each of those, from 0 to 1; or -1 as padding."""


def collate(examples: list[Example], mask_regions: int) -> Batch:
    count, most = len(examples), max(1, *(len(each.things) for each in examples))
    filler = np.array([0, 0, 8, 8], np.float32)
    boxes, mask_boxes = (np.tile(filler, (count, each, 1)) for each in (most, mask_regions))
    classes = np.full((count, most), ABSENT)
    masks = np.full((count, mask_regions, MASK_SIDE, MASK_SIDE), -1, np.float32)
    for row, example in enumerate(examples):
        for place, thing in enumerate(example.things):
            boxes[row, place], classes[row, place] = thing.box, thing.class_number
        outlined = [
            place
            for place, each in enumerate(example.things)
            if each.has_mask and each.class_number != IGNORED
        ]
        for slot, place in enumerate(example.rng.permutation(outlined)[:mask_regions]):
            box = boxes[row, place]
            box = box + np.tile(box[2:] - box[:2], 2) * example.rng.normal(0, _MASK_BOX_JITTER, 4)
            mask_boxes[row, slot], masks[row, slot] = box, _mask_in(example.things[place].bitmap, box)
    pictures = np.stack([each.picture for each in examples])
    return Batch(*map(torch.from_numpy, (pictures, boxes, classes, mask_boxes, masks)))


def _mask_in(bitmap: Bitmap, box: NDArray[np.float64]) -> NDArray[np.float64]:
    step = (box[2:] - box[:2]) / MASK_SIDE
    to_bitmap = np.column_stack([np.diag(step), box[:2] + step / 2 - 0.5])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(bitmap, to_bitmap, (MASK_SIDE, MASK_SIDE), flags=flags) / 255)
