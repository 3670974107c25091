"""What `generate` can be told. The presets in configs/generate hold the commented values."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from assets.units import METRES_PER, Axis
from cocoset.plugins import Plugins
from cocoset.settings import (
    PATH_ENTRY,
    AlsoWritten,
    Listed,
    Seed,
    Settings,
    Share,
    Span,
    Switchable,
    UserPath,
    load_settings,
)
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


Size = Annotated[
    tuple[Side, Side],
    BeforeValidator(_as_size),
    AlsoWritten(lambda _: {"type": ["string", "integer"], "pattern": r"^ *\d+( *[xX×] *\d+)? *$"}),
]
Unit = Annotated[Positive, BeforeValidator(_as_metres), AlsoWritten(lambda _: {"enum": list(METRES_PER)})]
Colour = Annotated[
    tuple[Share, Share, Share] | None,
    BeforeValidator(_as_colour),
    AlsoWritten(lambda _: {"type": ["string", "integer"], "pattern": "^#?[0-9a-fA-F]{6}$"}),
]
Finish = Literal["plastic", "matte_plastic", "rubber", "steel", "aluminium", "brass", "copper", "glass"]


class MaterialConfig(Settings):
    """Replaces a model's own materials. Whatever is left out is drawn for each copy."""

    finish: Listed[Annotated[Finish, _LOWER]] = []
    """Those to draw from. Unset, a plastic or a metal."""
    colour: Colour = None
    """`'#rrggbb'`, in quotes, or red, green and blue from 0 to 1."""
    roughness: Span[Share] | None = None
    """0 is polished. Unset, the finish decides."""


class FileOptions(Settings):
    units: Unit | None = None
    """The file's unit, or the metres in one. Unset, it is worked out."""
    up: Annotated[Axis, _LOWER] | None = None
    """The file's axis that points up when the object stands. Unset, it is worked out."""


class TargetOptions(FileOptions):
    """Set under `targets` for all models, or in an entry of `models` for that one."""

    size: Span[Positive] | None = None
    """The longest side in metres, drawn per copy. Unset, the model's own."""
    upright: Share = 0.5
    """When resting, the chance that it stands up. Otherwise it lies as it would after a toss."""
    max_tilt: Annotated[float, Field(ge=0, le=180)] = 180
    """Degrees from upright. In a bin, this limits only how it starts to fall."""
    material: MaterialConfig | None = None
    """Replaces the model's own materials. Whatever is left out is drawn for each copy."""
    saturation: Span[Weight] = (0.9, 1.15)
    """A factor drawn per copy, since no model is quite the real thing."""
    brightness: Span[Weight] = (0.85, 1.15)
    """A factor drawn per copy."""
    gloss: Span[Positive] = (0.8, 2.0)
    """A factor drawn per copy. Above 1 is shinier."""
    hue_shift: Annotated[float, Field(ge=0, le=180)] = 0
    """Degrees either way. Leave it at 0 where classes differ by colour."""
    wear: Span[Share] = (0, 0)
    """Dirt and scuffs, drawn per copy."""


class Target(TargetOptions):
    path: UserPath | None = None
    """A model file, or a folder of them."""
    marker: Annotated[Literal["red", "green", "blue", "black"], _LOWER] | None = None
    """A built-in whiteboard marker, in place of `path`."""
    label: UserPath | None = None
    """A picture to wrap around the `marker`. Its width runs lengthwise."""
    name: Annotated[str, Field(min_length=1)] | None = None
    """Its class. Unset, the file's or the folder's name."""
    frequency: Positive = 1
    """Its class's weight, which the models of one class share."""
    keypoints: dict[str, Triple] = {}
    """Names and points in the file's own coordinates, for `labels.keypoints`."""
    optional_parts: dict[str, Share] = {}
    """Parts, each with the chance that it is absent. A marker has `cap`, `barrel`, `label` and `tip`."""
    ignore_parts: Listed[str] = []
    """Parts of the file that are not the object, such as a floor."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.path is None) == (self.marker is None) or (self.label and not self.marker):
            raise ValueError("give either `path` or `marker`; `label` goes with `marker`")
        return self


class Targets(TargetOptions):
    count: Span[Count] = (8, 18)
    """Per image. As many of those drawn are placed as fit."""


class Folder(Settings):
    """A file or folder of the user's. The built-in assets of the same kind have `builtin_weight`."""

    path: UserPath
    """A file or a folder."""
    weight: Weight = 1
    """Its share against the other entries and the built-in assets, however many files it holds."""


class ModelFolder(Folder, FileOptions):
    pass


class HdriFolder(Folder):
    scene: Annotated[Scene, _LOWER] | None = None
    """Indoor scenes get no weather. Unset, the file's and the folder's names decide."""


Folders = Listed[Annotated[Folder, *PATH_ENTRY]]


class Distractors(Settings):
    count: Span[Count] = (60, 100)
    """Per image. As many of those drawn are placed as fit."""
    size: Span[Positive] = (0.4, 1.5)
    """The longest side over a typical target's. It applies to your own models too."""
    hard_negatives: Share = 0.15
    """The share of built-in ones that mimic a target: other shapes in its colours, or pens for markers."""
    families: Listed[Annotated[str, _LOWER]] = []
    """Such as `[mug, book]`. Empty for all, plugins' too. An unknown name prints the list."""
    models: Listed[Annotated[ModelFolder, *PATH_ENTRY]] = []
    """Your own, in any model format. Files that are targets are left out."""
    builtin_weight: Weight = 1
    """The weight of `families` against the entries of `models`."""


class Camera(Settings):
    fov: Span[Annotated[float, Field(ge=2, le=140)]] = (40, 70)
    """Degrees across the picture's longer side."""
    focal_length: Span[Positive] | None = None
    """In pixels. It replaces `fov`."""
    K: Annotated[tuple[Triple, Triple, Triple], AfterValidator(_check_k)] | None = None
    """OpenCV's matrix for pictures of `size`. It replaces `fov` and `focal_length`."""
    distortion: tuple[float, ...] = ()
    """OpenCV's 4, 5, 8, 12 or 14 coefficients. They need `K`."""
    apparent_size: Span[Annotated[float, Field(ge=0.005, le=3)]] = (0.12, 0.8)
    """A target's longest side over the square root of the picture's area, which sets the distances."""
    distance: Span[Positive] | None = None
    """In metres. It replaces `apparent_size`."""
    elevation: Span[Annotated[float, Field(ge=-90, le=90)]] = (-30, 30)
    """Degrees above the horizon. `resting` and `dropped` need more than 0."""
    roll: Span[Annotated[float, Field(ge=-180, le=180)]] = (-15, 15)
    """Degrees about the optical axis."""

    @model_validator(mode="after")
    def _distortion_is_opencv(self) -> Self:
        if self.distortion and (self.K is None or len(self.distortion) not in (4, 5, 8, 12, 14)):
            raise ValueError("`distortion` needs `K`, and OpenCV's 4, 5, 8, 12 or 14 coefficients")
        return self


class Lighting(Settings):
    exposure: Span[Positive] = (0.7, 1.5)
    """At 1, a white surface that faces the light is just white."""
    direct_share: Span[Share] = (0.1, 0.7)
    """The sun's share of the light. The HDRI gives the rest."""
    temperature: Span[Annotated[float, Field(ge=2000, le=25000)]] = (4800, 9000)
    """Kelvin, for the sun and the white-balanced HDRI separately. 6500 is neutral."""
    softness: Span[Annotated[float, Field(ge=0.1, le=120)]] = (2, 40)
    """The sun's width in degrees."""
    sun_elevation: Span[Annotated[float, Field(ge=-90, le=90)]] = (15, 90)
    """Degrees above the horizon."""
    indoor_share: Share = 0.5
    """Of the scenes with a built-in HDRI, the share that are indoors."""
    hdris: Listed[Annotated[HdriFolder, *PATH_ENTRY]] = []
    """Your own EXR or HDR files."""
    builtin_weight: Weight = 1
    """The weight of Blender's eight HDRIs against the entries of `hdris`."""


class Surfaces(Settings):
    textures: Folders = []
    """Your own pictures, or PBR sets named like `Wood_Color.jpg` and `Wood_Roughness.jpg`."""
    builtin_weight: Weight = 1
    """The weight of the built-in surfaces against the entries of `textures`."""


class Backgrounds(Settings):
    photos: Folders = []
    """Your own pictures, at infinite depth. They must not show a target."""
    pattern_weight: Weight = 0.4
    """The weight of the built-in patterns."""
    hdri_weight: Weight = 1
    """The weight of showing the HDRI that lights the scene."""


class Render(Settings):
    samples: Annotated[int, Field(ge=1, le=4096)] = 4
    """Per pixel, before the denoiser. Time is nearly in proportion."""
    quality: Annotated[Literal["draft", "standard", "high"], _LOWER] = "standard"
    """`draft` halves the samples. `high` takes four times as many, and a better denoiser."""

    @property
    def tier_samples(self) -> int:
        """`samples` are those of the standard tier."""
        return math.ceil(self.samples * {"draft": 0.5, "standard": 1, "high": 4}[self.quality])


class Labels(Settings):
    min_visible: Share = 0.1
    """A target of which less than this share shows gets `iscrowd` 1."""
    amodal: bool = False
    """Add each target's mask and box with nothing in front."""
    normals: bool = False
    """Add a map of surface normals."""
    boxes_3d: bool = False
    """Add each target's 3D box."""
    keypoints: bool = False
    """Add COCO keypoints, from each model's `keypoints`."""
    parts: bool = False
    """Add a mask for each visible part."""
    flow: bool = False
    """Add the next frame and the optical flow to it. It takes a second render."""


class Motion(Settings):
    """Between an image and the next one that `labels.flow` refers to."""

    moving_share: Share = 0.5
    """The share of the objects that move."""
    shift: Span[Weight] = (0.02, 0.15)
    """How far one moves, over its own size."""
    turn: Span[Annotated[float, Field(ge=0, le=180)]] = (0, 8)
    """How far one turns, in degrees."""


class GenerateConfig(Settings):
    images: Annotated[int, Field(ge=1, le=MAX_IMAGES)] = 5000
    """How many to render. A larger number later extends the dataset."""
    size: Size = (1024, 1024)
    """Width and height in pixels, as in `640x480`. One number is a square."""
    seed: Seed = 0
    """With an image's number, it decides that image's scene and distortion."""
    val_share: Share = 0
    """Above 0, also write `val.json` with this share of the images, and `train.json` with the rest."""
    placement: Annotated[str, _LOWER] = "floating"
    """`floating` in the air, `resting` on a table, `dropped` into a bin, or a plugin's."""
    occlusion: Span[Share] = (0.1, 0.7)
    """How much gets in front of the targets, drawn per image."""
    models: Listed[Annotated[Target, *PATH_ENTRY]] = []
    """The objects to detect. With none, four whiteboard markers."""
    targets: Targets = Targets()
    """How many targets a scene has, and options for all of `models`."""
    distractors: Distractors = Distractors()
    """The unlabelled things around the targets."""
    camera: Camera = Camera()
    """The lens and the viewpoint, drawn per image."""
    lighting: Lighting = Lighting()
    """An HDRI and a sun, drawn per image."""
    surfaces: Surfaces = Surfaces()
    """What tables, floors, walls and bins are made of."""
    backgrounds: Backgrounds = Backgrounds()
    """What is behind floating objects."""
    render: Render = Render()
    """Time against picture quality."""
    labels: Labels = Labels()
    """Labels beyond masks, boxes, poses and depth."""
    motion: Motion = Motion()
    """What moves before the next frame of `labels.flow`."""
    distort: Switchable[DistortConfig] = DistortConfig()
    """What cameras and weather do to the renders. `false` for nothing."""
    plugins: Plugins = []
    """Python files of yours that add distractor families, placements and distortions."""

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if (most := self.targets.count[1] + self.distractors.count[1]) > MAX_OBJECTS:
            raise ValueError(
                f"targets.count and distractors.count add up to {most}; the limit is {MAX_OBJECTS}"
            )
        return self

    @property
    def distortions(self) -> DistortConfig | None:
        """`distort`, with this config's plugins as well as its own."""
        return self.distort and self.distort.model_copy(
            update={"plugins": self.plugins + self.distort.plugins}
        )

    def check_names(self) -> None:
        if self.distortions:
            self.distortions.check_names()


def load_config(source: str | Path | None, overrides: Mapping[str, Any]) -> GenerateConfig:
    return load_settings(GenerateConfig, "generate", source, "expo", overrides)
