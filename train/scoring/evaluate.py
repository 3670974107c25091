"""The `evaluate` job."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cocoset.coco import Dataset
from cocoset.errors import UserError
from cocoset.files import make_writable_folder, read_json, write_json
from cocoset.progress import progress_bar
from train import runs
from train.classes import Labelled, Renames, check_renames, open_labelled
from train.detection import Detection
from train.detector import Detector
from train.scoring.robustness import robustness, usable_distortions
from train.scoring.scores import Scorer
from train.scoring.tables import describe


def evaluate(
    run: Path, source: Path, json_file: Path | None, renames: Renames, distortions: Sequence[str] | None
) -> None:
    """`distortions` asks for a robustness table; when it is empty, of all that the dataset allows."""
    detector, labelled = open_for_scoring(run, source, renames)
    names = [] if distortions is None else usable_distortions(labelled.dataset, distortions)
    if json_file:
        _check_replaceable(json_file)
    scores = measure(detector, labelled, names)
    print(describe(scores))
    if json_file:
        write_json(json_file, scores, indent=2)


def open_for_scoring(run: Path, source: Path, renames: Renames) -> tuple[Detector, Labelled]:
    """`renames` add to those that the run was trained with."""
    detector = Detector(*runs.load_model(run))
    labelled = open_labelled(source, {**runs.renames(run), **renames}, "val")
    check_renames(renames, [labelled])
    check_scorable(labelled, detector.spec.classes)
    return detector, labelled


def measure(detector: Detector, labelled: Labelled, distortions: Sequence[str] = ()) -> dict[str, Any]:
    scorer = Scorer(labelled, detector.spec.classes)
    scores = scorer.scores(detect_all(detector, labelled.dataset, scorer.has_masks))
    if distortions:
        scores["robustness"] = robustness(detector, labelled.dataset, scorer, list(distortions))
    return scores


def detect_all(detector: Detector, dataset: Dataset, with_masks: bool) -> list[list[Detection]]:
    detections = []
    with progress_bar("Scoring", len(dataset.samples), leave=False) as bar:
        for sample in dataset.samples:
            detections.append(detector.detect(sample.picture(), with_masks=with_masks))
            bar.update()
    return detections


def check_scorable(labelled: Labelled, classes: list[str]) -> None:
    """Name the dataset's classes that cannot be scored, and refuse it if that is all of them."""
    unknown = labelled.strangers(classes)
    if len(unknown) == len(labelled.classes):
        raise UserError(
            f"{labelled.dataset.path} labels {', '.join(labelled.classes) or 'nothing'}, but the model knows "
            f"{', '.join(classes)}. Classes match by name: map them with --rename THEIRS=OURS."
        )
    if unknown:
        print(
            f"Not scored, as the model has no class of that name: {', '.join(unknown)}. "
            "--rename THEIRS=OURS maps a name.",
            file=sys.stderr,
        )


def _check_replaceable(json_file: Path) -> None:
    if json_file.exists() and not json_file.is_file():
        raise UserError(f"--json {json_file} is a folder or a device. Name a file.")
    if json_file.exists() and json_file.stat().st_size:
        earlier = read_json(json_file)
        if not isinstance(earlier, dict) or "bbox" not in earlier:
            raise UserError(f"--json {json_file} holds something other than scores. Name a new file.")
    make_writable_folder(json_file.parent)
