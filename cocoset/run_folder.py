"""The files in a training run's folder. Reading its manifest needs no torch."""

from pathlib import Path
from typing import Any

from cocoset.errors import UserError
from cocoset.files import read_json
from cocoset.store import FORMAT_VERSION

MANIFEST = "run.json"
WEIGHTS = "model.pt"
CHECKPOINT = "checkpoint.pt"
HISTORY = "history.json"
VAL_SCORES = "val_scores.json"


def read_run(run: Path) -> dict[str, Any]:
    if not (run / MANIFEST).is_file():
        raise UserError(f"{run} is not a run: it has no {MANIFEST}. Name a folder that `train --out` wrote.")
    manifest = read_json(run / MANIFEST)
    if not isinstance(manifest, dict) or "model" not in manifest:
        raise UserError(f"{run / MANIFEST} is not a run's. Name a folder that `train --out` wrote.")
    if manifest.get("format_version") != FORMAT_VERSION:
        raise UserError(f"{run} is not of format version {FORMAT_VERSION}. Upgrade cluttergen.")
    return manifest
