"""Box AP under each distortion at each severity."""

from collections.abc import Sequence
from typing import Any

from cocoset.coco import Dataset
from cocoset.errors import UserError
from cocoset.progress import progress_bar
from cocoset.seeds import stream
from distort.config import DistortConfig
from distort.datasets.depth_files import own_depth
from distort.datasets.samples import read_context
from distort.protocol import degrade
from distort.registry import PAPER_PERCENT, effect_named
from train.detection import Detection
from train.detector import Detector
from train.scoring.scores import Scorer

SEVERITIES = range(1, 6)


def usable_distortions(dataset: Dataset, asked: Sequence[str]) -> list[str]:
    """Those asked for, or else each of CD-COCO's ten that the dataset has the depth for."""
    files = [own_depth(sample) for sample in dataset.samples]
    has_depth, metric = all(files), all(file and file.metric for file in files)
    names = [name.lower().replace("-", "_") for name in asked]
    for name in names:
        if need := effect_named(name).lacks(has_depth, metric, True):
            raise UserError(
                f"{name} needs {need}, which {dataset.path} lacks. Add it with `distort --depth`."
            )
    return names or [
        name
        for name, percent in PAPER_PERCENT.items()
        if percent and not effect_named(name).lacks(has_depth, metric, True)
    ]


def robustness(detector: Detector, dataset: Dataset, scorer: Scorer, names: list[str]) -> dict[str, Any]:
    """`clean` is the AP before any distortion, and each name has its AP at severities 1 to 5."""
    with progress_bar("Distorting", len(dataset.samples) * (1 + len(names)), leave=False) as bar:
        clean = []
        for sample in dataset.samples:
            clean.append(detector.detect(sample.picture(undistorted=True), with_masks=False))
            bar.update()
        table: dict[str, Any] = {"clean": scorer.box_ap(clean)}
        for name in names:
            found: dict[int, list[list[Detection]]] = {severity: [] for severity in SEVERITIES}
            for index, sample in enumerate(dataset.samples):
                picture = sample.picture(undistorted=True)
                context = read_context(sample, dataset.class_names, own_depth(sample))
                # A picture with no objects has nothing to smear or to light from behind.
                spared = effect_named(name).lacks(True, True, bool(context.regions(*picture.shape[:2])))
                for severity, detections in found.items():
                    config = DistortConfig(only=name, severity=(severity, severity))
                    shown = (
                        picture if spared else degrade(picture, context, config, stream(0, index, name))[0]
                    )
                    detections.append(detector.detect(shown, with_masks=False))
                bar.update()
            table[name] = [scorer.box_ap(detections) for detections in found.values()]
    return table
