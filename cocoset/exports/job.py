"""The `export` job: read a dataset, let a format write it, and show the result only once it is whole."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from cocoset.coco import Dataset, spool_splits
from cocoset.errors import UserError
from cocoset.files import PARTIAL, make_writable_folder
from cocoset.formats.paths import folded, visible_entries
from cocoset.locks import locked, remove_partial_files
from cocoset.samples import Sample
from cocoset.threads import in_threads

T = TypeVar("T")


@dataclass(frozen=True)
class Export:
    """What a format's `write` function is given."""

    splits: dict[str, Dataset]
    out: Path
    boxes: bool
    """Whether to leave the masks out."""

    @cached_property
    def classes(self) -> list[str]:
        """Each name once, in the order of the dataset's categories."""
        return list(dict.fromkeys(n for each in self.splits.values() for n in each.class_names.values()))

    def class_numbers(self, split: str) -> dict[Any, int]:
        """From the split's category ids to places in `classes`."""
        return {number: self.classes.index(name) for number, name in self.splits[split].class_names.items()}

    def folder(self, *parts: str) -> Path:
        path = self.out.joinpath(*parts)
        path.mkdir(parents=True, exist_ok=True)
        return path

    def each_sample(self, split: str, work: Callable[[Sample, str], T]) -> Iterator[T]:
        """Runs `work` on every core, with each sample and a file stem that no other in the split has."""
        samples = self.splits[split].samples
        stems = _distinct_stems(self.splits[split])

        def checked(position: int) -> T:
            sample = samples[position]
            sample.check_header()
            return work(sample, stems[position])

        return in_threads(split, checked, range(len(samples)))


def export_dataset(source: Path, out: Path, write: Callable[[Export], None], boxes: bool = False) -> None:
    _refuse_if_used(out)
    splits = spool_splits(source)
    is_new = not out.exists()
    make_writable_folder(out)
    try:
        with locked(out):
            remove_partial_files(out)
            with tempfile.TemporaryDirectory(PARTIAL, ".export-", out) as unfinished:
                write(Export(splits, Path(unfinished), boxes))
                _refuse_if_used(out)
                for entry in visible_entries(Path(unfinished)):
                    entry.rename(out / entry.name)
    finally:
        if is_new and not any(out.iterdir()):
            out.rmdir()
    counts = ", ".join(f"{name}: {len(dataset.samples)}" for name, dataset in splits.items())
    print(f"Wrote {out} (images in {counts})")


def _refuse_if_used(out: Path) -> None:
    if out.is_file() or visible_entries(out):
        raise UserError(f"{out} holds other files. Choose a new or empty folder for --out.")


def _distinct_stems(dataset: Dataset) -> list[str]:
    stems: dict[str, str] = {}
    for position, sample in enumerate(dataset.samples):
        stem = Path(sample.image["file_name"].replace("\\", "/")).stem
        while folded(stem) in stems:
            stem += f"-{position}"
        stems[folded(stem)] = stem
    return list(stems.values())
