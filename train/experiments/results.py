"""An experiment's table, as Markdown and CSV, and its plots."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cocoset.files import atomic, write_bytes
from train.experiments.config import Cell
from train.scoring.tables import KINDS, MEASURES

_LEGEND = "Box AP: the mean over seeds ± their standard deviation, and the mean of their 95% intervals."


@dataclass(frozen=True)
class Row:
    cell: Cell
    scores: list[dict[str, Any]]
    """For each repeat, by test set."""

    def mean(self, test: str, key: str = "AP") -> Any:
        return np.mean([each[test]["bbox"][key] for each in self.scores], axis=0)

    def spread(self, test: str) -> float:
        values = [each[test]["bbox"]["AP"] for each in self.scores]
        return float(np.std(values, ddof=1)) if len(values) > 1 else 0.0


def write_results(rows: list[Row], tests: list[str], out: Path) -> str:
    """Returns the Markdown."""
    markdown = _markdown(rows, tests)
    write_bytes(out / "results.md", markdown.encode())
    # The mark makes spreadsheets read it as UTF-8.
    write_bytes(out / "results.csv", _csv(rows, tests).encode("utf-8-sig"))
    with rc_context({"text.parse_math": False}), atomic(out / "results.png") as partial:
        figure = Figure((5.5 * len(tests), max(4, 0.3 * len(rows) * (not _axis(rows)))), layout="constrained")
        for axes, test in zip(figure.subplots(1, len(tests), squeeze=False)[0], tests, strict=True):
            (_draw_curves if _axis(rows) else _draw_bars)(axes, rows, test)
            axes.set_title(test)
        figure.savefig(partial, format="png", dpi=120)
    return markdown


def _markdown(rows: list[Row], tests: list[str]) -> str:
    def cell(row: Row, test: str) -> str:
        spread = f" ± {row.spread(test):.1f}" * (len(row.scores) > 1)
        return "{:.1f}{} ({:.1f}–{:.1f})".format(row.mean(test), spread, *row.mean(test, "AP_interval"))

    def escaped(text: str) -> str:
        return re.sub(r"([\\|<*`\[&~$]|\b_|_\b)", r"\\\1", " ".join(text.split()))

    lines = [["Run", *map(escaped, tests)], ["---"] * (1 + len(tests))]
    lines += [[escaped(row.cell.label), *(cell(row, test) for test in tests)] for row in rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) + f"\n{_LEGEND}\n"


def _csv(rows: list[Row], tests: list[str]) -> str:
    def text(value: str) -> str:
        """A spreadsheet would take these for formulas."""
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value

    file = io.StringIO()
    writer = csv.writer(file)
    measures = [f"{title} {name}" for title in KINDS for name in MEASURES]
    writer.writerow(["run", "seed", "test", *measures, "box AP low", "box AP high"])
    for row in rows:
        for repeat, scores in zip(row.cell.repeats, row.scores, strict=True):
            for test in tests:
                values = [
                    (scores[test][kind] or {}).get(name) for kind in KINDS.values() for name in MEASURES
                ]
                interval = scores[test]["bbox"]["AP_interval"]
                writer.writerow([text(row.cell.label), repeat.seed, text(test), *values, *interval])
    return file.getvalue()


def _axis(rows: list[Row]) -> list[str]:
    """The last key of each row's grid, if all of those are numbers."""
    lasts = [next(reversed(row.cell.point.items()), ("", None)) for row in rows]
    numeric = all(type(value) in (int, float) for _, value in lasts)
    return list(dict.fromkeys(key for key, _ in lasts)) if numeric else []


def _draw_curves(axes: Axes, rows: list[Row], test: str) -> None:
    curves: dict[str, list[tuple[float, float, float]]] = {}
    for row in rows:
        name, value = row.cell.label.rpartition(", ")[0], list(row.cell.point.values())[-1]
        curves.setdefault(name, []).append((value, row.mean(test), row.spread(test)))
    drawn = [axes.errorbar(*np.array(sorted(points)).T, marker="o", capsize=3) for points in curves.values()]
    values = sorted({value for points in curves.values() for value, _, _ in points})
    if 0 < 10 * values[0] < values[-1]:
        axes.set_xscale("log")
        axes.minorticks_off()
    axes.set_xticks(values, [f"{value:g}" for value in values])
    axes.set(xlabel=" or ".join(_axis(rows)), ylabel="box AP")
    axes.grid(alpha=0.3)
    axes.legend(drawn, list(curves))


def _draw_bars(axes: Axes, rows: list[Row], test: str) -> None:
    places = range(len(rows))
    bars = axes.barh(places, [row.mean(test) for row in rows], xerr=[row.spread(test) for row in rows])
    axes.bar_label(bars, fmt="%.1f", padding=4)
    axes.set_yticks(places, [row.cell.label for row in rows])
    axes.invert_yaxis()
    axes.set(xlabel="box AP", xlim=(0, 100))
