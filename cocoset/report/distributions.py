"""Tables as histograms, so that the page does not grow with the dataset.

A `side` is the dataset or the real photos, and a `group` is `all` or a class's number.
"""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cocoset.report.measures import MEASURES, Measure
from cocoset.report.survey import NO_CLASS, Table

_BINS = 25
_GRID = 12
_USUAL = (1, 99)
"""The percentiles between which a dataset covers a real value."""

Values = NDArray[np.float32]


def histograms(sides: Sequence[Sequence[Table]]) -> list[dict[str, Any]]:
    """For each measure with any values, its bins, and what each side has in them by group."""
    grouped = [[_groups(table) for table in tables] for tables in sides]
    plots = []
    for measure in MEASURES:
        columns = [_column(tables, measure.key) for tables in grouped]
        everything = np.concatenate([column["all"] for column in columns])
        if len(everything):
            edges = _edges(measure, everything)
            groups = {
                group: _compared([column.get(group, everything[:0]) for column in columns], edges)
                for group in {group: None for column in columns for group in column}
            }
            plots.append({**asdict(measure), "edges": edges.tolist(), "groups": groups})
    return plots


def position_grids(objects: Table) -> dict[str, list[list[int]]]:
    """By group, how many boxes have their centres in each cell, row by row."""
    return {group: _grid(rows).tolist() for group, rows in _groups(objects).items() if len(rows)}


def _grid(objects: Table) -> NDArray[np.int64]:
    down, across = (objects[key].clip(0, 100) for key in ("down", "across"))
    return np.asarray(np.histogram2d(down, across, _GRID, [(0, 100), (0, 100)])[0], np.int64)


def _groups(table: Table) -> dict[str, Table]:
    ordered = table[np.argsort(table["class"])]
    numbers, starts = np.unique(ordered["class"], return_index=True)
    pairs = zip(numbers, np.split(ordered, starts)[1:], strict=True)
    return {"all": ordered, **{str(number): rows for number, rows in pairs if number != NO_CLASS}}


def _column(tables: list[dict[str, Table]], key: str) -> dict[str, Values]:
    [groups] = (each for each in tables if key in (each["all"].dtype.names or ()))
    return {group: rows[key][np.isfinite(rows[key])] for group, rows in groups.items()}


def _edges(measure: Measure, values: Values) -> NDArray[np.float64]:
    low, high = float(values.min()), float(values.max())
    match measure.axis:
        case "percent":
            return np.linspace(0, 100, _BINS + 1)
        case "whole":
            width = math.ceil((high + 1) / _BINS)
            return np.arange(0, high + 1 + width, width) - 0.5
        case "log":
            return np.geomspace(low / 1.1, high * 1.1, _BINS + 1)
        case "linear":
            return np.linspace(min(low, 0), max(high, 1), _BINS + 1)


def _compared(sides: list[Values], edges: NDArray[np.float64]) -> dict[str, Any]:
    covered = None
    if len(sides) == 2 and all(map(len, sides)):
        low, high = np.percentile(sides[0], _USUAL)
        covered = float(np.mean((low <= sides[1]) & (sides[1] <= high)))
    return {"sides": [_summary(each, edges) if len(each) else None for each in sides], "covered": covered}


def _summary(values: Values, edges: NDArray[np.float64]) -> dict[str, Any]:
    low, median, high = (round(float(each), 3) for each in np.percentile(values, [10, 50, 90]))
    counts = np.histogram(values.clip(edges[0], edges[-1]), edges.astype(np.float32))[0]
    return {"counts": counts.tolist(), "total": len(values), "low": low, "median": median, "high": high}
