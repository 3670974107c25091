"""The `report` job."""

import os
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from cluttergen.training import run_in_train_env
from cocoset.errors import UserError
from cocoset.files import read_json
from cocoset.report.dataset_page import dataset_page
from cocoset.report.findings import Findings
from cocoset.report.page import write_page
from cocoset.report.place import check_replaceable, page_path
from cocoset.report.run_page import run_page
from cocoset.run_folder import MANIFEST, WEIGHTS, read_run
from cocoset.samples import Sample
from distort.datasets.depth_files import own_depth

PathLike = str | os.PathLike[str]

_DATASET_PICTURES = 96
_RUN_PICTURES = 48


def write_report(
    source: PathLike,
    *,
    real: PathLike | None = None,
    val: PathLike | None = None,
    out: PathLike | None = None,
    pictures: int | None = None,
    min_score: float | None = None,
    rename: Mapping[str, str | None] | None = None,
) -> Path:
    """Write one offline HTML page about a dataset or a run, and return its path.

    `real` is for a dataset, and `val`, `min_score` and `rename` are for a run.
    """
    source = Path(source)
    if not source.exists():
        raise UserError(f"{source} does not exist. Name a dataset, or a folder that `train --out` wrote.")
    if pictures is not None and pictures < 1:
        raise UserError(f"--pictures {pictures}: give 1 or more.")
    if min_score is not None and not 0 <= min_score <= 1:
        raise UserError(f"--min-score {min_score}: give a score from 0 to 1.")
    folder = source if source.is_dir() else source.parent
    page = page_path(source, Path(out) if out else None)
    check_replaceable(page)
    if (folder / MANIFEST).is_file() and source in (folder, folder / MANIFEST):
        if real:
            raise UserError(
                f"{source} is a run, and --real is for datasets. To score it on photos, use --val."
            )
        kind = "run"
        context = _about_run(folder, Path(val) if val else None, pictures or _RUN_PICTURES, min_score, rename)
    else:
        if val or rename or min_score is not None:
            raise UserError(
                f"{source} is not a run, and --val, --min-score and --rename are for runs. "
                "To compare a dataset with photos, use --real."
            )
        kind = "dataset"
        context = dataset_page(source, Path(real) if real else None, pictures or _DATASET_PICTURES, _depth)
    write_page(page, kind, context)
    sys.stderr.writelines(f"{problem}\n" for problem in context["problems"])
    return page


def _about_run(
    run: Path,
    val: Path | None,
    pictures: int,
    min_score: float | None,
    rename: Mapping[str, str | None] | None,
) -> dict[str, Any]:
    own: str = read_run(run).get("val") or ""
    if not (val or own) and (rename or min_score is not None):
        raise UserError(
            f"--min-score and --rename need labelled pictures, and {run} has none. Add --val DATASET."
        )
    if val is None and (obstacle := _why_not_scored(run, own)):
        return run_page(run, Path(own) if own else None, None, [obstacle])
    val = val or Path(own)
    with tempfile.TemporaryDirectory(prefix="cluttergen-") as scratch:
        file = Path(scratch) / "findings.json"
        request = {"run": run, "dataset": val, "rename": dict(rename or {}), "min_score": min_score}
        run_in_train_env("review", {**request, "most": pictures, "findings": file})
        return run_page(run, val, Findings.model_validate(read_json(file)), [])


def _why_not_scored(run: Path, val: str) -> str | None:
    if not (run / WEIGHTS).exists():
        return "The run is unfinished, so there are only its curves so far."
    if not val:
        return "The run has no validation set. For scores and mistakes, add --val DATASET."
    if not Path(val).exists():
        return f"The run's validation set is no longer at {val}. For its mistakes, add --val DATASET."
    return None


def _depth(sample: Sample) -> NDArray[Any] | None:
    file = own_depth(sample)
    return file.read(sample.image["height"], sample.image["width"]) if file else None
