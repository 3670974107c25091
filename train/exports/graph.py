"""All that `Detector` does, as one module to trace."""

import torch

from train.exports.filters import blurred, resized
from train.framing import in_picture, pasted, working_size
from train.models.base import MaskRCNN, ModelSpec

OUTPUTS = ("boxes", "scores", "classes", "masks")


class Graph(torch.nn.Module):
    def __init__(self, model: MaskRCNN, spec: ModelSpec, min_score: float) -> None:
        super().__init__()
        self.model, self.spec, self.min_score = model, spec, min_score

    def forward(self, picture: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """From height × width × RGB to `OUTPUTS`, in the picture's own pixels."""
        size = picture.shape[:2]
        found = in_picture(self.model.detect(self.prepared(picture), self.min_score, True), size)
        boxes = found.pred_boxes.tensor
        masks = _all_pasted(found.pred_masks[:, 0], boxes, torch.arange(size[0]), torch.arange(size[1]))
        return boxes, found.scores, found.pred_classes, masks

    def prepared(self, picture: torch.Tensor) -> torch.Tensor:
        picture = resized(picture, *working_size(picture.shape[:2], self.spec.working_side))
        return blurred(picture, self.spec.softening) if self.spec.softening else picture


@torch.jit.script_if_tracing
def _all_pasted(
    soft: torch.Tensor, boxes: torch.Tensor, rows: torch.Tensor, columns: torch.Tensor
) -> torch.Tensor:
    """One at a time: as floats, twenty masks of a phone's photo would fill a gigabyte."""
    masks = [torch.zeros(0, rows.shape[0], columns.shape[0], dtype=torch.bool)]
    for place in range(boxes.shape[0]):
        masks.append(pasted(soft[place], boxes[place], rows, columns).unsqueeze(0))
    return torch.cat(masks)
