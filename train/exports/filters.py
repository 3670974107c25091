"""OpenCV's resize and blur of an 8-bit picture, as tensor arithmetic that can be traced.

They follow its rounding too, since a grey level here and there moves some boxes by over a pixel.
"""

import cv2
import numpy as np
import torch
from detectron2.layers import shapes_to_tensor

_BLUR_UNITS = 256
"""OpenCV blurs 8-bit pictures with weights that are whole shares of this."""


@torch.jit.script_if_tracing
def resized(picture: torch.Tensor, size: torch.Tensor, averaged: torch.Tensor) -> torch.Tensor:
    return _averaged(picture, size) if bool(averaged) else _interpolated(picture, size)


def _averaged(picture: torch.Tensor, size: torch.Tensor) -> torch.Tensor:
    """INTER_AREA, which weighs fractions of pixels, as torch's and ONNX's own do not."""
    # Halving has its own code in OpenCV, which rounds halves up and not to even.
    halved = (2 * size[0] == picture.shape[0]) & (2 * size[1] == picture.shape[1])
    for length in (size[0], size[1]):
        step = _step(picture.shape[0], length)
        starts = torch.arange(int(length)).double().unsqueeze(1) * step
        rows = starts.floor().long() + torch.arange(int(step[0]) + 2)
        offsets = rows.double() - starts
        overlaps = ((offsets + 1).minimum(step) - offsets.clamp(min=0.0)).clamp(min=0.0)
        picture = _mixed_and_turned(picture, rows, (overlaps / step).float())
    return (picture + halved.float() / 8).round().to(torch.uint8)


def _interpolated(picture: torch.Tensor, size: torch.Tensor) -> torch.Tensor:
    """INTER_LINEAR, which drops 4 bits after going across, and 16 from each term going down."""
    columns, weights = _neighbours(picture.shape[1], size[1])
    across = (_mixed_and_turned(picture.transpose(0, 1), columns, weights) / 16).floor()
    rows, weights = _neighbours(picture.shape[0], size[0])
    terms = across[rows.clamp(0, picture.shape[0] - 1)].double() * weights.double().view(-1, 2, 1, 1)
    return (((terms / 65536).floor().sum(1) + 2) / 4).to(torch.uint8)


def _neighbours(old: int, new: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The two old pixels beside each new one, and their weights out of 2048."""
    places = ((torch.arange(int(new)).double() + 0.5) * _step(old, new) - 0.5).float().unsqueeze(1)
    pair = places.floor() + torch.arange(2).float()
    return pair.long(), ((1 - (pair - places).abs()) * 2048).round()


def _step(old: int, new: torch.Tensor) -> torch.Tensor:
    """With an axis, since the ONNX exporter does all arithmetic on scalars in float32."""
    return (new.view(1).double() / torch.full([1], old).double()).reciprocal()


def blurred(picture: torch.Tensor, sigma: float) -> torch.Tensor:
    kernel = _kernel(sigma)
    offsets = torch.arange(len(kernel)) - len(kernel) // 2
    # torch.tensor would make the tracer warn the user.
    weights = torch.stack([torch.full([1], each) for each in kernel], 1)
    for _ in range(2):
        last = picture.shape[0] - 1
        rows = (torch.arange(last + 1).unsqueeze(1) + offsets).abs()
        reflected = last - (last - rows % shapes_to_tensor([2 * last]).clamp(min=1)).abs()
        picture = _mixed_and_turned(picture, reflected, weights)
    return (picture + 0.5).to(torch.uint8)


def _mixed_and_turned(picture: torch.Tensor, rows: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """Each new row is a weighted sum of some old ones. Transposed, the result is ready for the other axis."""
    taken = picture.flatten(1)[rows.clamp(0, picture.shape[0] - 1)].float()
    return (weights.unsqueeze(1) @ taken).view(rows.shape[0], -1, 3).transpose(0, 1)


def _kernel(sigma: float) -> list[float]:
    """Read off what OpenCV makes of one bright pixel. Only the middle weight can be large enough to round."""
    reach = int(3 * sigma) + 1
    dot = np.pad(np.array([[255]], np.uint8), ((0, 0), (reach + 1, reach + 1)))
    side = [value / _BLUR_UNITS for value in cv2.GaussianBlur(dot, (0, 0), sigma)[0, 1 : reach + 1].tolist()]
    return [*side, 1 - 2 * sum(side), *side[::-1]]
