"""What `experiment` can be told, and the runs that follow from it."""

import hashlib
import itertools
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationInfo, field_validator

from cocoset.errors import UserError
from cocoset.settings import Listed, Settings, UserPath, load_settings, overridden
from train.config import TrainConfig, load_config

MAX_RUNS = 10_000

Grid = dict[str, Annotated[list[Any], Field(min_length=1)]]


class Variant(Settings):
    """What it leaves out comes from the experiment."""

    data: Listed[UserPath] | None = None
    """Its own renders."""
    real: Listed[UserPath] | None = None
    """Its own real photos."""
    set: dict[str, Any] = {}
    """Its own training keys."""
    grid: Grid = {}
    """Its own lists of values to try."""


class ExperimentConfig(Settings):
    train: str = "cpu"
    """The training preset or config file that all runs start from."""
    data: Listed[UserPath] = []
    """Renders to train on."""
    real: Listed[UserPath] = []
    """Real photos to mix in."""
    val: UserPath | None = None
    """Each run's --val."""
    tests: dict[str, UserPath] = {}
    """The datasets that every run is scored on, by name."""
    repeats: Annotated[int, Field(ge=1, le=100)] = 3
    """Runs with different seeds for each row."""
    set: dict[str, Any] = {}
    """Training keys, dotted, and their values."""
    grid: Grid = {}
    """Training keys and lists of values. Every combination is a row."""
    variants: dict[str, Variant] = {}
    """Named rows that differ in data or settings."""

    @field_validator("train")
    @classmethod
    def _beside_the_config(cls, source: str, info: ValidationInfo) -> str:
        file = Path(info.context or "", source)
        return str(file.absolute()) if file.suffix else source


@dataclass(frozen=True)
class Cell:
    """One row of the results: a variant at one point of its grid."""

    variant: str
    point: dict[str, Any]
    data: list[Path]
    real: list[Path]
    repeats: list[TrainConfig]

    @property
    def label(self) -> str:
        return ", ".join([self.variant, *(f"{key}={json.dumps(value)}" for key, value in self.point.items())])

    def folder(self, repeat: TrainConfig) -> Path:
        readable = re.sub(r"\W+", "-", self.label.lower()).strip("-")[:50]
        mark = hashlib.sha256(self.label.encode()).hexdigest()[:6]
        return Path("runs", f"{readable}-{mark}", f"seed-{repeat.seed}")


def load_experiment(source: str | Path, overrides: Mapping[str, Any]) -> ExperimentConfig:
    config = load_settings(ExperimentConfig, "experiment", source, "", overrides)
    if not config.tests:
        raise UserError(
            f"{source} names no test set. Add `tests: {{NAME: DATASET}}`, or --set tests.NAME=DATASET."
        )
    return config


def cells(config: ExperimentConfig) -> Iterator[Cell]:
    runs = 0
    for name, variant in (config.variants or {"all": Variant()}).items():
        data = config.data if variant.data is None else variant.data
        real = config.real if variant.real is None else variant.real
        if not data and not real:
            raise UserError(f"The variant '{name}' has nothing to train on. Set `data` or `real`.")
        for key, kind, sets in (("max_synthetic", "data", data), ("max_real", "real", real)):
            if key in variant.set | variant.grid and not sets:
                raise UserError(f"The variant '{name}' sets {key}, and has no such pictures. Set `{kind}`.")
        common, grid = overridden(overridden({}, config.set), variant.set), config.grid | variant.grid
        for values in itertools.product(*grid.values()):
            if (runs := runs + config.repeats) > MAX_RUNS:
                raise UserError(f"The grid holds more than the limit of {MAX_RUNS} runs.")
            point = dict(zip(grid, values, strict=True))
            first = load_config(config.train, overridden(common, point))
            repeats = [first.model_copy(update={"seed": first.seed + each}) for each in range(config.repeats)]
            yield Cell(name, point, data, real, repeats)
