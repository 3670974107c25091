"""What a model got right and wrong on a dataset, as the training side hands it to the page."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from cocoset.masks import Rle

Cause = Literal["class", "score", "box", "duplicate", "nothing"]
"""Why a label and a detection are no match. With `nothing`, there is only one of the two."""


class Region(BaseModel):
    class_number: int
    bbox: list[float]
    segmentation: Rle | None
    score: float | None = None
    visible: float | None = None


class Mistake(BaseModel):
    image: int
    """Its position in the dataset."""
    cause: Cause
    label: Region | None
    detection: Region | None


class Findings(BaseModel):
    classes: list[str]
    unscored: list[str]
    """The dataset's classes that the model does not know."""
    images: int
    scores: dict[str, Any]
    min_score: float
    confusions: list[tuple[int | None, int | None, int]]
    """A labelled class, the class that it was found as, and how often. None is nothing."""
    misses: list[Mistake]
    false_alarms: list[Mistake]
    """These two hold the worst, of so many in all."""
    miss_count: int
    false_alarm_count: int
    files: dict[int, tuple[str, Path]]
    """The name and the place of each image that a listed mistake is in."""
