"""Reading any dataset, ours or a labelling tool's, as COCO entries."""

import sys
from dataclasses import replace
from pathlib import Path

from cocoset.dataset import Dataset
from cocoset.errors import UserError
from cocoset.formats.coco_file import read_coco
from cocoset.formats.json_stream import members
from cocoset.formats.locate import choice_needed, locate
from cocoset.formats.paths import split_named
from cocoset.formats.yolo_labels import read_yolo
from cocoset.formats.yolo_layout import YoloLayout
from cocoset.samples import Sample, Spool
from cocoset.splits import stored_splits
from cocoset.store import TRAIN

__all__ = ["Dataset", "members", "read_dataset", "spool_dataset", "spool_splits"]


def read_dataset(source: Path, split: str = "train") -> Dataset:
    """Read a COCO or YOLO dataset into memory. `split` is the one to take where a YOLO one has several."""
    dataset = spool_dataset(source, split)
    return replace(dataset, samples=list(dataset.samples))


def spool_dataset(source: Path, split: str = "train") -> Dataset:
    """The same with its samples left on disk, so that memory does not grow with their number."""
    found = locate(source)
    if isinstance(found, YoloLayout):
        return read_yolo(found, _chosen_split(found, split))
    if len(found) > 1:
        raise choice_needed(source, found)
    return read_coco(found[0])


def spool_splits(source: Path) -> dict[str, Dataset]:
    """Every split of a dataset, by name. One without splits is all `train`."""
    found = locate(source)
    if isinstance(found, YoloLayout):
        names = {tuple(places): name for name, places in reversed(found.splits.items()) if places}
        present = [name for name in found.splits if name in names.values() or name == "train"]
        return {name: read_yolo(found, name) for name in present or found.splits}
    if len(found) == 1:
        return _held_apart(read_coco(found[0]))
    files = {
        name: path
        for path in found
        if (name := split_named(path.stem.rpartition("_")[2]) or split_named(path.parent.name))
    }
    if len(files) < len(found):
        raise choice_needed(source, found)
    return {name: read_coco(path) for name, path in files.items()}


def _chosen_split(layout: YoloLayout, wanted: str) -> str:
    if len(layout.splits) == 1:
        return next(iter(layout.splits))
    others = ", ".join(str(places[0]) for name, places in layout.splits.items() if places and name != wanted)
    if wanted not in layout.splits:
        raise UserError(f"{layout.names_file} has no {wanted} split. Name one of these: {others}")
    if others:
        print(f"{layout.names_file}: reading its {wanted} split. For another, name {others}", file=sys.stderr)
    return wanted


def _held_apart(dataset: Dataset) -> dict[str, Dataset]:
    """The splits of a dataset that cluttergen wrote."""
    held_out = {Path(file).stem: names for file, names in stored_splits(dataset).items() if file != TRAIN}
    if not held_out:
        return {"train": dataset}

    def side(sample: Sample) -> str:
        return next(
            (split for split, names in held_out.items() if sample.image["file_name"] in names), "train"
        )

    sides = {
        name: Spool(dataset.samples[0].folder, (each for each in dataset.samples if side(each) == name))
        for name in ("train", *held_out)
    }
    return {
        name: replace(dataset, samples=samples, labels_digest=f"{dataset.fingerprint()} {name}")
        for name, samples in sides.items()
        if samples
    }
