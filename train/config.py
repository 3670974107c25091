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
    backbone: str = "convnext_atto.d2_in1k"
    weights: UserPath | None = None
    freeze_costly_layers: bool = True
    pyramid_channels: Channels = 96
    tower_layers: Annotated[int, Field(ge=1, le=8)] = 1
    box_channels: Channels = 256
    regions: Annotated[int, Field(ge=8, le=1024, multiple_of=2)] = 32
    mask_regions: Annotated[int, Field(ge=1, le=256)] = 4


class Augment(Settings):
    scale: Span[Annotated[float, Field(ge=0.1, le=10)]] = (0.75, 1.35)
    rotation: Annotated[float, Field(ge=0, le=180)] = 20
    mirror: bool = False
    photometric: Strength = 1
    per_target: Strength = 1
    surroundings: Share = 0.5
    layering: Share = 0.6


class TrainConfig(Settings):
    minutes: Annotated[float, Field(gt=0, le=100_000)] = 30
    steps: Count | None = None
    seed: Seed = 0
    device: Device = "auto"
    batch: Annotated[int, Field(ge=1, le=4096)] = 8
    crop: Annotated[int, Field(ge=64, le=2048, multiple_of=32)] = 320
    object_size: Annotated[float, Field(ge=16, le=1024)] = 80
    picture_size: Annotated[float, Field(ge=64, le=4096)] | None = None
    softening: Annotated[float, Field(ge=0, le=5)] = 0.7
    optimiser: Literal["adamw", "sgd"] = "adamw"
    learning_rate: Positive = 1e-3
    backbone_learning_rate: Annotated[float, Field(ge=0)] = 2e-4
    weight_decay: Share = 0.05
    warm_up: Annotated[float, Field(gt=0, le=1)] = 0.03
    drops: list[Share] = []
    validate_every: Count | None = None
    start_from: UserPath | None = None
    real_share: Share | Literal["pooled"] = 0.25
    fine_tune_share: Share = 0
    max_synthetic: Count | None = None
    max_real: Count | None = None
    rename: dict[str, str | None] = {}
    network: Network = Network()
    augment: Augment = Augment()
    distort: Switchable[DistortConfig] = None


def load_config(source: str | Path | None, overrides: Mapping[str, Any]) -> TrainConfig:
    if "minutes" in overrides:
        # It then replaces a preset's `steps`.
        overrides = {"steps": None, **overrides}
    return load_settings(TrainConfig, "train", source, "cpu", overrides)
