"""What the Python API returns."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict

if TYPE_CHECKING:
    from cocoset.masks import Mask


class Summary(TypedDict):
    """COCO's scores, from 0 to 100."""

    AP: float
    AP50: float
    AP75: float
    AR100: float


class Breakdown(Summary):
    AP_interval: list[float]
    per_class: dict[str, Summary]
    by_size: dict[str, Summary]
    by_occlusion: dict[str, Summary]


class Threshold(TypedDict):
    score: float
    precision: float
    recall: float


class Scores(TypedDict):
    """What `evaluate --json` writes."""

    bbox: Breakdown
    segm: Breakdown | None
    """None unless every object has a mask."""
    threshold: Threshold | None
    """The `min_score` with the best F1. None where nothing was found."""
    robustness: NotRequired[dict[str, float | list[float]]]


@dataclass(frozen=True)
class Dataset(os.PathLike[str]):
    """As a path, it is its folder."""

    folder: Path
    annotations: Path
    """The COCO file of all its images."""
    train: Path
    """That of the images which are not held out."""
    val: Path | None

    def __fspath__(self) -> str:
        return str(self.folder)


@dataclass(frozen=True)
class Run(os.PathLike[str]):
    """As a path, it is its folder."""

    folder: Path
    scores: Scores | None = field(repr=False)
    """On `val`, if that was given."""

    def __fspath__(self) -> str:
        return str(self.folder)


@dataclass(frozen=True)
class Detection:
    class_name: str
    score: float
    bbox: list[float]
    """COCO's [x, y, width, height], in pixels."""
    segmentation: dict[str, Any] = field(repr=False)
    """COCO's compressed RLE."""

    def mask(self) -> "Mask":
        """Height × width booleans."""
        from cocoset import masks

        return masks.decode(self.segmentation)


@dataclass(frozen=True)
class Prediction:
    """Of a picture, or of one frame of a video."""

    image: Path
    overlay: Path
    objects: list[Detection]
    frame: int | None
    seconds: float | None
