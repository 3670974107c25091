"""OpenCV's resize and blur of an 8-bit picture, as tensor arithmetic that can be traced.

Neither torch nor ONNX averages over fractions of pixels, as OpenCV does when it shrinks a picture.
"""

import cv2
import numpy as np
import torch
from detectron2.layers import shapes_to_tensor

_KERNEL_UNITS = 256
"""OpenCV blurs 8-bit pictures with weights that are whole shares of this."""


def resized(picture: torch.Tensor, size: torch.Tensor, averaged: torch.Tensor) -> torch.Tensor:
    """Each new pixel is the mean over a window: its own extent, or one old pixel's, which interpolates."""
    for length in (size[0], size[1]):
        step = picture.shape[0] / length.double()
        window = 1 + (step - 1) * averaged.double()
        starts = (torch.arange(length).double().unsqueeze(1) + 0.5) * step - window / 2
        rows = starts.floor().long() + torch.arange(window.float().ceil().long() + 1)
        offsets = rows.double() - starts
        overlaps = ((offsets + 1).minimum(window) - offsets.clamp(min=0)).clamp(min=0)
        picture = _mixed_and_turned(picture, rows, (overlaps / window).float())
    return picture.round().to(torch.uint8)


def blurred(picture: torch.Tensor, sigma: float) -> torch.Tensor:
    kernel = _kernel(sigma)
    offsets = torch.arange(len(kernel)) - len(kernel) // 2
    for _ in range(2):
        last = picture.shape[0] - 1
        rows = (torch.arange(last + 1).unsqueeze(1) + offsets).abs()
        reflected = last - (last - rows % shapes_to_tensor([2 * last]).clamp(min=1)).abs()
        picture = _mixed_and_turned(picture, reflected, torch.tensor([kernel]))
    return (picture + 0.5).to(torch.uint8)


def _mixed_and_turned(picture: torch.Tensor, rows: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """Each new row is a weighted sum of some old ones. Transposed, the result is ready for the other axis."""
    taken = picture.flatten(1)[rows.clamp(0, picture.shape[0] - 1)].float()
    return (weights.unsqueeze(1) @ taken).view(rows.shape[0], -1, 3).transpose(0, 1)


def _kernel(sigma: float) -> list[float]:
    """Read off what OpenCV makes of one bright pixel. Only the middle weight can be large enough to round."""
    reach = int(3 * sigma) + 1
    dot = np.pad(np.array([[255]], np.uint8), ((0, 0), (reach + 1, reach + 1)))
    side = [
        value / _KERNEL_UNITS for value in cv2.GaussianBlur(dot, (0, 0), sigma)[0, 1 : reach + 1].tolist()
    ]
    return [*side, 1 - 2 * sum(side), *side[::-1]]
