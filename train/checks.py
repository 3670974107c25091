"""All that can be seen to be wrong with a run's data, said before any work."""

import os
import sys
from collections.abc import Iterator

from cocoset.errors import UserError
from train import team
from train.classes import Labelled, all_classes, check_renames
from train.config import TrainConfig
from train.scoring.evaluate import check_scorable


def checked_classes(
    config: TrainConfig, synthetic: list[Labelled], real: list[Labelled], held_out: list[Labelled]
) -> list[str]:
    """The classes to learn."""
    training = [*synthetic, *real]
    classes = all_classes(training)
    check_renames(config.rename, [*training, *held_out])
    if not classes:
        raise UserError(f"{training[0].dataset.path} has no objects to learn from, other than crowd regions.")
    for each in held_out:
        check_scorable(each, classes)
    if team.leads():
        notes = [
            *_new_classes(synthetic, real),
            *_crowds(training),
            *_shortfall("max_synthetic", config.max_synthetic, synthetic),
            *_shortfall("max_real", config.max_real, real),
            *_leaks(training, held_out),
        ]
        sys.stderr.writelines(f"{note}\n" for note in notes)
    for sample in (sample for each in [*training, *held_out] for sample in each.dataset.samples):
        sample.check_header()
    return classes


def _new_classes(synthetic: list[Labelled], real: list[Labelled]) -> Iterator[str]:
    known = all_classes(synthetic)
    for each in real if known else ():
        if extra := each.strangers(known):
            yield (
                f"{each.dataset.path}: no class in --data is named {', '.join(extra)}, so each becomes a "
                f"class of its own. --rename THEIRS=OURS maps one to {', '.join(known)}."
            )


def _crowds(training: list[Labelled]) -> Iterator[str]:
    for each in training:
        annotations = (annotation for sample in each.dataset.samples for annotation in sample.annotations)
        # A render's slivers are crowds by design.
        if crowds := sum(entry["iscrowd"] and "instance_id" not in entry for entry in annotations):
            yield (
                f"{each.dataset.path}: {crowds} of its annotations will not be trained on, as they have "
                "iscrowd=1. Some tools set that on every mask with a hole; for single objects, make it 0."
            )


def _shortfall(key: str, limit: int | None, sets: list[Labelled]) -> Iterator[str]:
    if limit and 0 < (pictures := sum(len(each.dataset.samples) for each in sets)) < limit:
        yield f"{key} = {limit}, but there are only {pictures} such pictures."


def _leaks(training: list[Labelled], held_out: list[Labelled]) -> Iterator[str]:
    for each in held_out:
        if shared := set(_files([each])).intersection(_files(training)):
            yield (
                f"{each.dataset.path}: {len(shared)} of its pictures are also in the training data, so its "
                "scores will be too high. Of a dataset made with --val-share, train on train.json."
            )


def _files(sets: list[Labelled]) -> Iterator[str]:
    files = (sample.file() for each in sets for sample in each.dataset.samples)
    return map(os.path.abspath, filter(None, files))
