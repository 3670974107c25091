"""What `train` can be told. The presets in configs/train hold the commented values."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from cocoset.settings import Seed, Settings, Share, Span, Switchable, load_settings
from distort.config import DistortConfig

Positive = Annotated[float, Field(gt=0)]
Channels = Annotated[int, Field(ge=8, le=2048, multiple_of=8)]


class Network(Settings):
    backbone: str = "convnext_atto.d2_in1k"
    pyramid_channels: Channels = 64
    box_channels: Channels = 512
    regions: Annotated[int, Field(ge=8, le=1024)] = 64
    mask_regions: Annotated[int, Field(ge=1, le=256)] = 8


class Augment(Settings):
    scale: Span[Annotated[float, Field(ge=0.1, le=10)]] = (0.75, 1.35)
    rotation: Annotated[float, Field(ge=0, le=180)] = 20
    mirror: bool = False
    photometric: Annotated[float, Field(ge=0, le=2)] = 1
    per_target: Annotated[float, Field(ge=0, le=2)] = 1


class TrainConfig(Settings):
    minutes: Annotated[float, Field(gt=0, le=100_000)] = 30
    steps: Annotated[int, Field(ge=1)] | None = None
    seed: Seed = 0
    batch: Annotated[int, Field(ge=1, le=256)] = 4
    crop: Annotated[int, Field(ge=64, le=2048, multiple_of=32)] = 320
    object_size: Annotated[float, Field(ge=16, le=1024)] = 80
    learning_rate: Positive = 8e-4
    backbone_learning_rate: Annotated[float, Field(ge=0)] = 2e-4
    weight_decay: Share = 0.05
    real_share: Share = 0.25
    network: Network = Network()
    augment: Augment = Augment()
    distort: Switchable[DistortConfig] = None


def load_config(source: str | Path | None, overrides: Mapping[str, Any]) -> TrainConfig:
    return load_settings(TrainConfig, "train", source, "cpu", overrides)
