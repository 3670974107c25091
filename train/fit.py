"""The `train` job."""

import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch

from cocoset.errors import UserError
from cocoset.files import check_writable, digest, write_json
from cocoset.run_folder import CHECKPOINT, MANIFEST, VAL_SCORES, WEIGHTS
from cocoset.store import claim_folder
from train import runs, team
from train.checks import checked_classes
from train.classes import Labelled, open_labelled
from train.config import TrainConfig
from train.detector import Detector
from train.devices import choose_device, device_name
from train.examples.crops import Crops
from train.examples.pool import Pool
from train.loop import Loop
from train.models.base import MaskRCNN, ModelSpec
from train.models.build import build_model, inherit
from train.scoring.evaluate import detect_all, measure
from train.scoring.scores import Scorer
from train.scoring.tables import describe

_MAX_ENLARGEMENT = 1.5


@dataclass(frozen=True)
class Job:
    config: TrainConfig
    data: list[Path]
    real: list[Path]
    val: Path | None
    out: Path
    started: float
    """The monotonic time from which `minutes` count."""
    cores: int
    neighbours: int = 1
    """The runs that share the machine's memory, itself included."""


def fit(job: Job, tests: Sequence[Labelled] = ()) -> None:
    """`tests` are only checked, so that a mistake in one shows before the training and not after."""
    config, out = job.config, job.out
    device = choose_device(config.device)
    team.check_batch(config.batch)
    if team.leads():
        check_writable(out)
    synthetic_sets, real_sets = (
        [open_labelled(path, config.rename) for path in each] for each in (job.data, job.real)
    )
    val = open_labelled(job.val, config.rename, "val") if job.val else None
    held_out = [*filter(None, [val]), *tests]
    classes = checked_classes(config, synthetic_sets, real_sets, held_out)
    if config.validate_every and not val and team.leads():
        print("With no --val, the last weights are kept rather than the best.", file=sys.stderr)
    synthetic = Pool(synthetic_sets, classes, config.max_synthetic, config.seed)
    real = Pool(real_sets, classes, config.max_real, config.seed)
    # Thread pools do not survive the fork into a team.
    torch.set_num_threads(1)
    cv2.setNumThreads(0)
    torch.manual_seed(config.seed)
    model, spec = _first_model(config, classes, [synthetic, real])
    model.to(device)
    identity = {
        **config.model_dump(mode="json", exclude={"device"}),
        "start_from": config.start_from and digest([config.start_from / WEIGHTS]),
        "data": [each.dataset.fingerprint() for each in synthetic_sets],
        "real": [each.dataset.fingerprint() for each in real_sets],
        "val": val.dataset.fingerprint() if val and config.validate_every else None,
    }
    details = {
        "model": spec.model_dump(mode="json"),
        "datasets": [str(path.absolute()) for path in [*job.data, *job.real]],
        "val": job.val and str(job.val.absolute()),
    }
    crops = Crops(config, spec, synthetic, real).shared_among(job.neighbours)
    loop = Loop(model, crops, out, job.started, _validator(Detector(model, spec), val))

    def work(member: team.Member) -> None:
        if member.agreed((out / WEIGHTS).exists()):
            if member.rank == 0:
                print(f"{out} is already trained.")
            return
        state = loop(member)
        if member.rank == 0:
            runs.save(out / WEIGHTS, model.state_dict())
            (out / CHECKPOINT).unlink(missing_ok=True)
            kept = f", and kept step {state.best['step']}, the best on --val" if state.best else ""
            print(f"Trained for {state.step} steps on {device_name(device)}{kept}. The run is in {out}")

    with claim_folder(out, MANIFEST, identity, details) if team.leads() else nullcontext():
        team.run_as_team(work, config.batch, device.type == "cpu", job.cores)
        if val and team.leads():
            torch.set_num_threads(job.cores)
            scores = measure(Detector(*runs.load_model(out, config.device)), val)
            write_json(out / VAL_SCORES, scores, indent=2)
            print(describe(scores))


def _first_model(config: TrainConfig, classes: list[str], pools: list[Pool]) -> tuple[MaskRCNN, ModelSpec]:
    earlier, earlier_spec = runs.load_model(config.start_from, "cpu") if config.start_from else (None, None)
    spec = ModelSpec(
        network=earlier_spec.network if earlier_spec else config.network,
        classes=classes,
        working_side=config.picture_size or working_side(pools, config.object_size),
        softening=config.softening,
    )
    model = build_model(spec, pretrained=earlier is None)
    if earlier and earlier_spec:
        inherit(model, classes, earlier, earlier_spec.classes)
    return model, spec


def working_side(pools: list[Pool], object_size: float) -> float:
    """The size of picture at which a typical object has `object_size`."""
    sides, shares = [], []
    for source in (source for pool in pools for source in pool):
        sample = source.sample
        sides.append(side := (sample.image["width"] * sample.image["height"]) ** 0.5)
        shares += [
            max(each["bbox"][2] * each["bbox"][3], 1) ** 0.5 / side
            for each in sample.annotations
            if not each["iscrowd"] and each["category_id"] in source.class_numbers
        ]
    if not shares:
        raise UserError("The pictures that max_synthetic and max_real leave have no objects. Raise those.")
    return round(float(min(object_size / np.median(shares), _MAX_ENLARGEMENT * np.median(sides))), 1)


def _validator(detector: Detector, val: Labelled | None) -> Callable[[], float] | None:
    if val is None:
        return None
    scorer = Scorer(val, detector.spec.classes)
    return lambda: scorer.box_ap(detect_all(detector, val.dataset, with_masks=False))
