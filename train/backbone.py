"""A pretrained timm network as a detectron2 backbone."""

import timm
import torch
from detectron2.layers import FrozenBatchNorm2d, ShapeSpec
from detectron2.modeling import FPN, Backbone

from cocoset.errors import UserError

STRIDES = (8, 16, 32)
LEVELS = ["p3", "p4", "p5"]


class TimmBackbone(Backbone):
    def __init__(self, name: str, pretrained: bool) -> None:
        super().__init__()
        try:
            body = timm.create_model(
                name, pretrained=pretrained, features_only=True, out_indices=(-3, -2, -1)
            )
        except Exception as error:
            # The hub's client raises many kinds. A random start would waste the whole run.
            raise UserError(
                f"network.backbone = '{name}' cannot be loaded with its weights: {error}"
            ) from None
        if tuple(body.feature_info.reduction()) != STRIDES:
            raise UserError(
                f"network.backbone = '{name}' has no features at strides {STRIDES}. Choose a CNN."
            )
        # Batches are too small for batch statistics.
        self.body = FrozenBatchNorm2d.convert_frozen_batchnorm(body)
        _freeze_costly_layers(body)
        self._shapes = {
            f"c{stride}": ShapeSpec(channels=channels, stride=stride)
            for channels, stride in zip(body.feature_info.channels(), STRIDES, strict=True)
        }
        # Stages differ in scale by orders of magnitude, which the new layers above would first have to learn.
        self.norms = torch.nn.ModuleList(
            timm.layers.LayerNorm2d(shape.channels) for shape in self._shapes.values()
        )

    def forward(self, images: torch.Tensor) -> dict[str, torch.Tensor]:
        features = self.body(images.contiguous(memory_format=torch.channels_last))
        return {
            name: norm(feature)
            for name, norm, feature in zip(self._shapes, self.norms, features, strict=True)
        }

    def output_shape(self) -> dict[str, ShapeSpec]:
        return self._shapes


def _freeze_costly_layers(body: torch.nn.Module) -> None:
    """The layers above stride 8 and the depthwise kernels: few weights, and nearly half of a step's time."""
    finer = [stage["module"] for stage in body.feature_info.info if stage["reduction"] < STRIDES[0]]
    # timm flattens the names of some networks' stages.
    ends = tuple(name.replace(".", separator) + "." for name in finer for separator in "._")
    parameters = list(body.named_parameters())
    last = max((place for place, (name, _) in enumerate(parameters) if name.startswith(ends)), default=-1)
    for _, parameter in parameters[: last + 1]:
        parameter.requires_grad_(False)
    for layer in body.modules():
        if isinstance(layer, torch.nn.Conv2d) and layer.groups == layer.in_channels > 1:
            layer.requires_grad_(False)


def build_pyramid(name: str, channels: int, pretrained: bool) -> FPN:
    bottom_up = TimmBackbone(name, pretrained)
    return FPN(bottom_up, list(bottom_up.output_shape()), channels)
