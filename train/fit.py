"""The `train` job."""

import sys
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch

from cocoset.coco import Dataset, read_dataset
from cocoset.errors import UserError
from cocoset.files import check_writable, digest
from cocoset.store import claim_folder
from train import runs
from train.backbone import STRIDES
from train.classes import class_numbers, labelled_classes, strangers
from train.config import TrainConfig
from train.crops import Crops, Source
from train.evaluate import evaluate, shared_classes
from train.loop import optimise
from train.model import ModelSpec, build_model
from train.team import run_as_team

_MAX_ENLARGEMENT = 1.5


def fit(
    config: TrainConfig, data: list[Path], real: list[Path], val: Path | None, out: Path, started: float
) -> None:
    check_writable(out)
    synthetic_sets, real_sets = [read_dataset(path) for path in data], [read_dataset(path) for path in real]
    datasets = [*synthetic_sets, *real_sets]
    classes = labelled_classes(datasets)
    if not classes:
        raise UserError(f"{datasets[0].path} has no objects to learn from, other than crowd regions.")
    for dataset in real_sets if synthetic_sets else ():
        if extra := strangers(dataset, labelled_classes(synthetic_sets)):
            print(f"{dataset.path}: no class in --data is named {', '.join(extra)}.", file=sys.stderr)
    val_sets = [read_dataset(val)] if val else []
    for dataset in val_sets:
        shared_classes(dataset, classes)
    for sample in (sample for dataset in [*datasets, *val_sets] for sample in dataset.samples):
        sample.check_header()
    spec = fit_to_data(config, datasets, classes)
    # Thread pools do not survive the fork into a team.
    torch.set_num_threads(1)
    cv2.setNumThreads(0)
    torch.manual_seed(config.seed)
    model = build_model(spec, pretrained=True)

    def sources(some: list[Dataset]) -> list[Source]:
        numbered = [(dataset, class_numbers(dataset, classes)) for dataset in some]
        return [Source(sample, numbers) for dataset, numbers in numbered for sample in dataset.samples]

    identity = {
        **config.model_dump(mode="json"),
        "data": [digest([dataset.path]) for dataset in synthetic_sets],
        "real": [digest([dataset.path]) for dataset in real_sets],
    }
    details = {
        "model": spec.model_dump(mode="json"),
        "datasets": [str(each.path.absolute()) for each in datasets],
    }
    with claim_folder(out, runs.MANIFEST, identity, details):
        if (out / runs.WEIGHTS).exists():
            print(f"{out} is already trained.")
        else:
            crops = Crops(config, classes, spec.working_side, sources(synthetic_sets), sources(real_sets))
            work = partial(optimise, model, crops, out, started)
            steps = run_as_team(work, config.batch, on_cpu=model.device.type == "cpu")
            runs.save(out / runs.WEIGHTS, model.state_dict())
            (out / runs.CHECKPOINT).unlink(missing_ok=True)
            print(f"Trained for {steps} steps, into {out}")
    if val:
        evaluate(out, val, out / "val_scores.json")


def fit_to_data(config: TrainConfig, datasets: list[Dataset], classes: list[str]) -> ModelSpec:
    """Choose the scale at which a typical object has `object_size`, and anchors that span the objects."""
    samples = [sample for dataset in datasets for sample in dataset.samples]
    sides = [np.sqrt(sample.image["width"] * sample.image["height"]) for sample in samples]
    shares = [
        np.sqrt(max(each["bbox"][2] * each["bbox"][3], 1)) / side
        for sample, side in zip(samples, sides, strict=True)
        for each in sample.annotations
        if not each["iscrowd"]
    ]
    working_side = float(min(config.object_size / np.median(shares), _MAX_ENLARGEMENT * np.median(sides)))
    smallest, largest = np.percentile(shares, [3, 99.5]) * working_side
    sizes = np.geomspace(
        max(smallest * config.augment.scale[0], 12), max(largest * config.augment.scale[1], 48), 6
    )
    anchors = sizes.round(1).reshape(len(STRIDES), -1).tolist()
    return ModelSpec(
        network=config.network, classes=classes, working_side=round(working_side, 1), anchor_sizes=anchors
    )
