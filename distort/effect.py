"""What a distortion consists of, and what its sampler draws from."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from pydantic import Field

from cocoset.images import Picture
from distort.config import DistortConfig
from distort.context import Context, Region
from distort.registry import GLOBAL

Parameters = dict[str, Any]
Need = Literal["depth", "metric depth", "objects"]
T = TypeVar("T")

# Annotations of `apply` functions. Parameters that come from users are checked against them.
Positive = Annotated[float, Field(gt=0)]
Amount = Annotated[float, Field(ge=0)]
Pixels = Annotated[float, Field(ge=0, le=16384)]

NOTES = ("name", "severity", "instead_of", "because")
"""The keys of a record that are not parameters."""

REFERENCE_DIAGONAL = 800
"""The paper's lengths are pixels of a 640×480 picture."""


@dataclass(frozen=True)
class Draw:
    """One picture's chance and circumstances. A sampler draws the same numbers at every severity."""

    image: Picture
    context: Context
    config: DistortConfig
    rng: np.random.Generator
    severity: int | None
    forced: bool
    """The user asked for this very effect, so the rules of what suits a scene are off."""

    @property
    def diagonal(self) -> float:
        return float(self.context.diagonal or math.hypot(*self.image.shape[:2]))

    @property
    def scale(self) -> float:
        return self.diagonal / REFERENCE_DIAGONAL

    @property
    def local_factor(self) -> float:
        """What severity multiplies a local blur by."""
        return (0.5, 0.75, 1, 1.5, 2)[(self.severity or 3) - 1] * self.scale

    @cached_property
    def regions(self) -> list[Region]:
        return self.context.regions(*self.image.shape[:2])

    def integer(self, lowest: int, highest: int) -> int:
        return lowest + int(self.rng.random() * (highest - lowest + 1))

    def seed(self) -> int:
        return self.integer(0, 2**32 - 1)

    def between(self, mildest: float, strongest: float, step: float) -> float:
        """Severity's point of five across a range; without a severity, any of its steps."""
        steps = round(abs(strongest - mildest) / step)
        drawn = self.integer(0, steps) / steps
        position = drawn if self.severity is None else (self.severity - 1) / 4
        return round(mildest + (strongest - mildest) * position, 9)

    def among(self, mildest_first: Sequence[T]) -> T:
        return mildest_first[round(self.between(0, len(mildest_first) - 1, 1))]


class Unsuitable(Exception):
    """Raised by a sampler whose effect does not suit the picture, perhaps with a record to use instead."""

    def __init__(self, reason: str, substitute: Parameters | None = None) -> None:
        super().__init__(reason)
        self.substitute = substitute


@dataclass(frozen=True)
class Effect:
    sample: Callable[[Draw], Parameters]
    apply: Callable[..., Picture]
    """Pure: (image, context, **parameters) gives a new picture."""
    needs: tuple[Need, ...] = ()
    weather: bool = False
    substitutes: tuple[str, ...] = GLOBAL
    """One of these takes its place where it does not suit."""

    def lacks(self, depth: bool, metric: bool, objects: bool) -> Need | None:
        present = {"depth": depth, "metric depth": depth and metric, "objects": objects}
        return next((need for need in self.needs if not present[need]), None)
