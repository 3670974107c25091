"""A pretrained timm network, and the feature pyramid above it."""

import timm
import torch
from detectron2.layers import FrozenBatchNorm2d
from detectron2.modeling import Backbone
from torch import nn
from torch.nn import functional

from cocoset.errors import UserError
from train.config import Network

STRIDES = (8, 16, 32)


def convolution(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, padding=1, bias=False), nn.GroupNorm(outputs // 8, outputs), nn.SiLU()
    )


class Pyramid(Backbone):
    def __init__(self, network: Network, pretrained: bool) -> None:
        super().__init__()
        self.body, channels = _timm_body(network, pretrained), network.pyramid_channels
        # Stages differ in scale by orders of magnitude, which the new layers above would first have to learn.
        self.laterals = nn.ModuleList(
            nn.Sequential(timm.layers.LayerNorm2d(each), nn.Conv2d(each, channels, 1))
            for each in self.body.feature_info.channels()
        )
        self.outputs = nn.ModuleList(convolution(channels, channels) for _ in STRIDES)

    def forward(self, pictures: torch.Tensor) -> list[torch.Tensor]:
        """Finest first."""
        levels: list[torch.Tensor] = []
        for stage, lateral, output in list(
            zip(self.body(pictures), self.laterals, self.outputs, strict=True)
        )[::-1]:
            above = functional.interpolate(levels[0], scale_factor=2.0) if levels else 0
            levels.insert(0, output(lateral(stage) + above))
        return levels


def _timm_body(network: Network, pretrained: bool) -> nn.Module:
    name, file = network.backbone, network.weights
    try:
        body = timm.create_model(
            name,
            pretrained=pretrained,
            pretrained_cfg_overlay={"file": str(file)} if file else None,
            features_only=True,
            out_indices=(-3, -2, -1),
        )
    except Exception as error:
        # The hub's client raises many kinds. A random start would waste the whole run.
        source = f"network.weights = {file}" if file else "its weights from the hub"
        raise UserError(
            f"network.backbone = '{name}' cannot be loaded with {source}: {error!s:.300}"
        ) from None
    if tuple(body.feature_info.reduction()) != STRIDES:
        raise UserError(f"network.backbone = '{name}' has no features at strides {STRIDES}. Choose a CNN.")
    if network.freeze_costly_layers:
        _freeze_costly_layers(body)
    # Batches are too small for batch statistics.
    return FrozenBatchNorm2d.convert_frozen_batchnorm(body)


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
