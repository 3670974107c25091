"""What `generate` can be told. The presets in configs/generate hold the commented values."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from assets.units import METRES_PER, Axis
from cocoset.settings import Listed, Seed, Settings, Share, Span, Switchable, UserPath, load_settings
from distort.config import DistortConfig, Scene

MAX_IMAGES = 1_000_000
MAX_SIDE = 4096
MAX_OBJECTS = 1000

Positive = Annotated[float, Field(gt=0, le=1e6)]
Weight = Annotated[float, Field(ge=0, le=1e6)]
Count = Annotated[int, Field(ge=0, le=MAX_OBJECTS)]
Side = Annotated[int, Field(ge=16, le=MAX_SIDE)]
Triple = tuple[float, float, float]
_LOWER = BeforeValidator(lambda given: given.strip().lower() if isinstance(given, str) else given)


def _as_path_entry(given: Any) -> Any:
    return {"path": given} if isinstance(given, str | Path) else given


def _as_size(given: Any) -> Any:
    if isinstance(given, str | int):
        sides = re.split(r"\s*[x×]\s*", str(given).strip().lower())
        return sides * 2 if len(sides) == 1 else sides
    return given


def _as_metres(given: Any) -> Any:
    word = str(given).strip().lower()
    if word.isalpha() and word not in METRES_PER:
        raise ValueError(f"use one of {', '.join(METRES_PER)}, or the metres in one unit")
    return METRES_PER.get(word, given)


def _as_colour(given: Any) -> Any:
    if re.fullmatch(r"#?[0-9a-fA-F]{6}", str(given)):
        return [channel / 255 for channel in bytes.fromhex(str(given).lstrip("#"))]
    if not isinstance(given, list | tuple):
        raise ValueError("write a colour as '#rrggbb', in quotes, or as three numbers from 0 to 1")
    return given


def _check_k(matrix: tuple[Triple, Triple, Triple]) -> tuple[Triple, Triple, Triple]:
    (fx, skew, _), (zero, fy, _), last = matrix
    if fx <= 0 or fy <= 0 or skew or zero or last != (0, 0, 1):
        raise ValueError("write K as [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]")
    return matrix


Finish = Literal["plastic", "matte_plastic", "rubber", "steel", "aluminium", "brass", "copper", "glass"]


class MaterialConfig(Settings):
    """Replaces a model's own materials. Whatever is left out is drawn for each copy."""

    finish: Listed[Annotated[Finish, _LOWER]] = []
    colour: Annotated[tuple[Share, Share, Share] | None, BeforeValidator(_as_colour)] = None
    roughness: Span[Share] | None = None


class FileOptions(Settings):
    units: Annotated[Positive, BeforeValidator(_as_metres)] | None = None
    up: Annotated[Axis, _LOWER] | None = None


class TargetOptions(FileOptions):
    """Set under `targets` for all models, or in an entry of `models` for that one."""

    size: Span[Positive] | None = None
    upright: Share = 0.5
    max_tilt: Annotated[float, Field(ge=0, le=180)] = 180
    material: MaterialConfig | None = None
    saturation: Span[Weight] = (0.9, 1.15)
    brightness: Span[Weight] = (0.85, 1.15)
    gloss: Span[Positive] = (0.8, 2.0)
    hue_shift: Annotated[float, Field(ge=0, le=180)] = 0
    wear: Span[Share] = (0, 0)


class Target(TargetOptions):
    path: UserPath | None = None
    marker: Annotated[Literal["red", "green", "blue", "black"], _LOWER] | None = None
    label: UserPath | None = None
    name: Annotated[str, Field(min_length=1)] | None = None
    frequency: Positive = 1
    keypoints: dict[str, Triple] = {}
    optional_parts: dict[str, Share] = {}
    ignore_parts: Listed[str] = []

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.path is None) == (self.marker is None) or (self.label and not self.marker):
            raise ValueError("give either `path` or `marker`; `label` goes with `marker`")
        return self


class Targets(TargetOptions):
    count: Span[Count] = (8, 18)


class Folder(Settings):
    """A file or folder of the user's. The built-in assets of the same kind have `builtin_weight`."""

    path: UserPath
    weight: Weight = 1


class ModelFolder(Folder, FileOptions):
    pass


class HdriFolder(Folder):
    scene: Annotated[Scene, _LOWER] | None = None


Folders = Listed[Annotated[Folder, BeforeValidator(_as_path_entry)]]


class Distractors(Settings):
    count: Span[Count] = (60, 100)
    size: Span[Positive] = (0.4, 1.5)
    hard_negatives: Share = 0.15
    families: Listed[str] = []
    models: Listed[Annotated[ModelFolder, BeforeValidator(_as_path_entry)]] = []
    builtin_weight: Weight = 1


class Camera(Settings):
    fov: Span[Annotated[float, Field(ge=2, le=140)]] = (40, 70)
    focal_length: Span[Positive] | None = None
    K: Annotated[tuple[Triple, Triple, Triple], AfterValidator(_check_k)] | None = None
    distortion: tuple[float, ...] = ()
    apparent_size: Span[Annotated[float, Field(ge=0.005, le=3)]] = (0.12, 0.8)
    distance: Span[Positive] | None = None
    elevation: Span[Annotated[float, Field(ge=-90, le=90)]] = (-30, 30)
    roll: Span[Annotated[float, Field(ge=-180, le=180)]] = (-15, 15)

    @model_validator(mode="after")
    def _distortion_is_opencv(self) -> Self:
        if self.distortion and (self.K is None or len(self.distortion) not in (4, 5, 8, 12, 14)):
            raise ValueError("`distortion` needs `K`, and OpenCV's 4, 5, 8, 12 or 14 coefficients")
        return self


class Lighting(Settings):
    exposure: Span[Positive] = (0.7, 1.5)
    direct_share: Span[Share] = (0.1, 0.7)
    temperature: Span[Annotated[float, Field(ge=2000, le=25000)]] = (4800, 9000)
    softness: Span[Annotated[float, Field(ge=0.1, le=120)]] = (2, 40)
    sun_elevation: Span[Annotated[float, Field(ge=-90, le=90)]] = (15, 90)
    indoor_share: Share = 0.5
    hdris: Listed[Annotated[HdriFolder, BeforeValidator(_as_path_entry)]] = []
    builtin_weight: Weight = 1


class Surfaces(Settings):
    textures: Folders = []
    builtin_weight: Weight = 1


class Backgrounds(Settings):
    photos: Folders = []
    pattern_weight: Weight = 0.4
    hdri_weight: Weight = 1


class Render(Settings):
    samples: Annotated[int, Field(ge=1, le=4096)] = 4
    quality: Annotated[Literal["draft", "standard", "high"], _LOWER] = "standard"

    @property
    def tier_samples(self) -> int:
        """`samples` are those of the standard tier."""
        return math.ceil(self.samples * {"draft": 0.5, "standard": 1, "high": 4}[self.quality])


class Labels(Settings):
    min_visible: Share = 0.1
    amodal: bool = False
    normals: bool = False
    boxes_3d: bool = False
    keypoints: bool = False
    parts: bool = False
    flow: bool = False


class Motion(Settings):
    """Between an image and the next one that `labels.flow` refers to."""

    moving_share: Share = 0.5
    shift: Span[Weight] = (0.02, 0.15)
    turn: Span[Annotated[float, Field(ge=0, le=180)]] = (0, 8)


class GenerateConfig(Settings):
    images: Annotated[int, Field(ge=1, le=MAX_IMAGES)] = 5000
    size: Annotated[tuple[Side, Side], BeforeValidator(_as_size)] = (1024, 1024)
    seed: Seed = 0
    val_share: Share = 0
    placement: Annotated[str, _LOWER] = "floating"
    occlusion: Span[Share] = (0.1, 0.7)
    models: Listed[Annotated[Target, BeforeValidator(_as_path_entry)]] = []
    targets: Targets = Targets()
    distractors: Distractors = Distractors()
    camera: Camera = Camera()
    lighting: Lighting = Lighting()
    surfaces: Surfaces = Surfaces()
    backgrounds: Backgrounds = Backgrounds()
    render: Render = Render()
    labels: Labels = Labels()
    motion: Motion = Motion()
    distort: Switchable[DistortConfig] = DistortConfig()

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if (most := self.targets.count[1] + self.distractors.count[1]) > MAX_OBJECTS:
            raise ValueError(
                f"targets.count and distractors.count add up to {most}; the limit is {MAX_OBJECTS}"
            )
        return self


def load_config(source: str | Path | None, overrides: Mapping[str, Any]) -> GenerateConfig:
    return load_settings(GenerateConfig, "generate", source, "expo", overrides)
