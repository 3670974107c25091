"""What training and detection ask of a model."""

from typing import Any

import torch
from detectron2.modeling import GeneralizedRCNN
from detectron2.structures import Instances

from cocoset.settings import Settings
from train.config import Network
from train.examples.example import Example


class ModelSpec(Settings):
    """All that it takes to build a trained model again, and to show it a picture."""

    network: Network
    classes: list[str]
    working_side: float
    """Pictures are resized until the square root of their area is this."""
    softening: float
    """Then they are blurred by this many pixels."""


class MaskRCNN(GeneralizedRCNN):
    """Calling it on a collated batch gives its losses by name."""

    def collate(self, examples: list[Example]) -> Any:
        """A batch, on the CPU. This runs in the data loader's processes."""
        raise NotImplementedError

    def detect(self, picture: torch.Tensor, min_score: float, with_masks: bool) -> Instances:
        """`pred_boxes`, `scores`, `pred_classes` and `pred_masks` for height × width × RGB, best first.

        `export` traces this, so no size or count in it may pass through a Python number or an `if`.
        """
        raise NotImplementedError

    def pretrained_part(self) -> torch.nn.Module:
        raise NotImplementedError

    def class_layers(self) -> dict[str, int]:
        """The names of the layers whose first rows belong to the classes, and the rows for each class."""
        raise NotImplementedError
