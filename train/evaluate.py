"""The `evaluate` job."""

import sys
from pathlib import Path
from typing import Any

from cocoset.coco import Dataset, read_dataset
from cocoset.errors import UserError
from cocoset.files import make_writable_folder, write_json
from cocoset.progress import progress_bar
from train.classes import labelled_classes, strangers
from train.detector import Detector
from train.scores import score

_MIN_SCORE = 0.02
_COLUMNS = ("AP", "AP50", "AP75", "AR100")


def evaluate(run: Path, source: Path, json_file: Path | None) -> None:
    dataset, detector = read_dataset(source), Detector(run)
    classes = detector.spec.classes
    if json_file:
        if json_file.is_dir() or json_file.resolve() == dataset.path.resolve():
            raise UserError(f"--json {json_file} is a folder or the dataset itself. Name a new file.")
        make_writable_folder(json_file.parent)
    shared_classes(dataset, classes)
    detections = []
    with progress_bar("Scoring", len(dataset.samples), leave=False) as bar:
        for sample in dataset.samples:
            detections.append(detector.detect(sample.picture(), _MIN_SCORE))
            bar.update()
    scores = score(dataset, classes, detections)
    print(table(scores))
    if json_file:
        write_json(json_file, scores, indent=2)


def shared_classes(dataset: Dataset, classes: list[str]) -> None:
    """Name the dataset's classes that cannot be scored, and refuse it if that is all of them."""
    labelled, unknown = labelled_classes([dataset]), strangers(dataset, classes)
    if len(unknown) == len(labelled):
        raise UserError(
            f"{dataset.path} labels {', '.join(labelled) or 'nothing'}, "
            f"but the model knows {', '.join(classes)}. Classes match by name: rename them in that file."
        )
    if unknown:
        print(f"Not scored, as the model has no class of that name: {', '.join(unknown)}", file=sys.stderr)


def table(scores: dict[str, Any]) -> str:
    kinds = {title: scores[kind] for title, kind in (("box", "bbox"), ("mask", "segm")) if scores[kind]}
    names = list(scores["bbox"]["per_class"])
    rows = [("", [f"{title} {column}" for title in kinds for column in _COLUMNS])]
    for label, name in [("all classes", None), *zip(names, names, strict=True)]:
        values = [each if name is None else each["per_class"][name] for each in kinds.values()]
        rows.append((label, [f"{each[column]:.1f}" for each in values for column in _COLUMNS]))
    width = max(len(label) for label, _ in rows)
    lines = [label.ljust(width) + "".join(cell.rjust(11) for cell in cells) for label, cells in rows]
    return "\n".join(lines if scores["segm"] else [*lines, "No mask scores: some objects have only boxes."])
