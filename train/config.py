"""What `train` can be told. The presets in configs/train hold the commented values."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from cocoset.settings import Seed, Settings, Share, Span, Switchable, UserPath, load_settings
from distort.config import DistortConfig

Positive = Annotated[float, Field(gt=0)]
Count = Annotated[int, Field(ge=1)]
Channels = Annotated[int, Field(ge=16, le=2048, multiple_of=16)]
Strength = Annotated[float, Field(ge=0, le=2)]
Device = Literal["auto", "cpu", "cuda"]


class Network(Settings):
    kind: Literal["compact", "zoo"] = "compact"
    """`compact` is our model on a timm CNN; `zoo` is a Mask R-CNN from detectron2's model zoo."""
    backbone: str = "convnext_atto.d2_in1k"
    """A timm name, or for `zoo` a name such as `mask_rcnn_R_50_FPN_3x`. Its weights are downloaded."""
    weights: UserPath | None = None
    """A local file of those weights, instead."""
    freeze_costly_layers: bool = True
    """Leave the earliest layers and the depthwise kernels as they are, for faster steps."""
    pyramid_channels: Channels = 96
    """The width of the feature pyramid."""
    tower_layers: Annotated[int, Field(ge=1, le=8)] = 1
    """Convolutions that the pyramid's levels share."""
    box_channels: Channels = 256
    """The width of the second stage."""
    regions: Annotated[int, Field(ge=8, le=1024, multiple_of=2)] = 32
    """Boxes that the second stage learns from in each example."""
    mask_regions: Annotated[int, Field(ge=1, le=256)] = 4
    """Masks that are learnt from in each example."""


class Augment(Settings):
    scale: Span[Annotated[float, Field(ge=0.1, le=10)]] = (0.75, 1.35)
    """How much each example is enlarged."""
    rotation: Annotated[float, Field(ge=0, le=180)] = 20
    """Degrees either way."""
    mirror: bool = False
    """Wrong for printed or handed objects."""
    photometric: Strength = 1
    """The strength of changes to exposure, tone, focus and noise."""
    per_target: Strength = 1
    """The strength of changes to each rendered target's saturation, brightness and markings."""
    surroundings: Share = 0.5
    """The chance that a render's surroundings are recoloured, and that they are littered."""
    layering: Share = 0.6
    """The chance that objects from a second view are pasted in."""


class TrainConfig(Settings):
    minutes: Annotated[float, Field(gt=0, le=100_000)] = 30
    """The schedule follows the clock, and ends after this long."""
    steps: Count | None = None
    """A schedule that does not depend on the machine, instead of `minutes`."""
    seed: Seed = 0
    """For the new layers and the order of the examples."""
    device: Device = "auto"
    """`auto` takes a GPU where there is one."""
    batch: Annotated[int, Field(ge=1, le=4096)] = 8
    """Examples in a step, over all processes."""
    crop: Annotated[int, Field(ge=64, le=2048, multiple_of=32)] = 320
    """The side of an example, in pixels."""
    object_size: Annotated[float, Field(ge=16, le=1024)] = 80
    """Pictures are resized until a typical object's box has this side."""
    picture_size: Annotated[float, Field(ge=64, le=4096)] | None = None
    """Or instead, until the square root of their area is this."""
    coarse_share: Share = 0.6
    """This first share of the run sees its examples at 70% of their size, which makes steps cheaper."""
    softening: Annotated[float, Field(ge=0, le=5)] = 0.7
    """Photos are blurred by this many pixels before detection, to take off a camera's sharpening."""
    optimiser: Literal["muon", "adamw", "sgd"] = "muon"
    """`muon` leaves all but the hidden layers' matrices to AdamW. `sgd` has a momentum of 0.9."""
    learning_rate: Positive = 2e-3
    """For the new layers."""
    backbone_learning_rate: Annotated[float, Field(ge=0)] = 5e-4
    """For the pretrained layers."""
    weight_decay: Share = 0.05
    """On all but biases and norms."""
    warm_up: Annotated[float, Field(gt=0, le=1)] = 0.03
    """The share of the run over which the rate rises."""
    drops: list[Share] = []
    """Shares of the run at which the rate falls to a tenth. Without any, it falls steadily to 0."""
    validate_every: Count | None = None
    """Score on --val after so many steps, and keep the best weights."""
    start_from: UserPath | None = None
    """An earlier run to fine-tune. Its network replaces `network`."""
    real_share: Share | Literal["pooled"] = 0.25
    """The share of examples that come from --real. `pooled` makes every picture equally likely."""
    fine_tune_share: Share = 0
    """This last share of the run sees only --real."""
    max_synthetic: Count | None = None
    """Use only so many of the pictures in --data."""
    max_real: Count | None = None
    """Use only so many of the pictures in --real."""
    rename: dict[str, str | None] = {}
    """Class names to take for others; `null` makes one background."""
    network: Network = Network()
    """The model."""
    augment: Augment = Augment()
    """How examples are varied."""
    distort: Switchable[DistortConfig] = None
    """Distortions, drawn afresh for every example; `false` for none."""


def load_config(source: str | Path | None, overrides: Mapping[str, Any]) -> TrainConfig:
    if "minutes" in overrides:
        # It then replaces a preset's `steps`.
        overrides = {"steps": None, **overrides}
    return load_settings(TrainConfig, "train", source, "cpu", overrides)
