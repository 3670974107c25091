"""The page about a training run."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from cocoset.files import read_json
from cocoset.report.close_ups import close_up
from cocoset.report.confusions import confusion_table
from cocoset.report.findings import Findings
from cocoset.report.opening import open_each
from cocoset.report.pictures import css_colour
from cocoset.run_folder import HISTORY, VAL_SCORES, read_run


def run_page(
    run: Path, scored_on: Path | None, findings: Findings | None, problems: list[str]
) -> dict[str, Any]:
    """The context of run.html. Without findings, it has the scores that training left, if any."""
    manifest = read_run(run)
    history, stored = (
        read_json(run / name) if (run / name).exists() else None for name in (HISTORY, VAL_SCORES)
    )
    classes = manifest["model"]["classes"]
    data = {
        "classes": [{"name": name, "colour": css_colour(number)} for number, name in enumerate(classes)],
        "history": history or [],
        "mistakes": findings and _close_ups(findings, problems),
    }
    return {
        "source": run.absolute(),
        "scored_on": scored_on and scored_on.absolute(),
        "findings": findings,
        "scores": findings.scores if findings else stored,
        "confusions": findings and confusion_table(findings),
        "datasets": manifest.get("datasets", []),
        "settings": [
            pair for pair in _flattened(manifest["identity"]) if pair[0] not in ("data", "real", "val")
        ],
        "problems": list(dict.fromkeys(problems)),
        "data": data,
    }


def _close_ups(findings: Findings, problems: list[str]) -> dict[str, list[dict[str, Any]]]:
    return {
        kind: open_each("Drawing", partial(close_up, findings, is_miss=kind == "misses"), mistakes, problems)
        for kind, mistakes in (("misses", findings.misses), ("false-alarms", findings.false_alarms))
    }


def _flattened(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        elif value is not None:
            yield prefix + key, value
