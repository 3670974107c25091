"""The `merge` job: the shards of one run, or different datasets, as one dataset."""

import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cocoset.coco import Dataset, members, spool_splits
from cocoset.damage import discard_damaged, sample_damage
from cocoset.errors import UserError
from cocoset.files import check_writable, read_json
from cocoset.formats.locate import locate
from cocoset.merged_header import MergedHeader
from cocoset.progress import progress_bar
from cocoset.samples import Sample
from cocoset.shards import drawn_splits
from cocoset.shelf import Shelf
from cocoset.store import (
    ANNOTATIONS,
    TRAIN,
    VAL,
    Store,
    file_keys,
    image_number,
    open_store,
    read_manifest,
    stored_keys,
)


@dataclass(frozen=True)
class _Entry:
    """An image on its way in, with the merged dataset's categories."""

    sample: Sample
    keys: list[str]
    """Those that name its files."""
    split: str
    extras: dict[str, Any]
    """What its record holds beside the COCO entries."""


def merge_datasets(sources: Sequence[Path], out: Path) -> None:
    check_writable(out)
    intake = _Intake(out)
    for source in sources:
        intake.add(source)
    if not intake.entries:
        raise UserError(f"{', '.join(map(str, sources))}: there are no images to merge.")
    run = _common_run(intake.manifests)
    if run:
        identity, details = run["identity"], {key: run[key] for key in ("config", "assets")}
    else:
        identity, details = {"merged": intake.fingerprints}, {"sources": list(map(str, sources))}
    with open_store(out.absolute(), identity, details) as store:
        splits = _copy_all(intake.entries, store, keep_numbers=bool(run))
        indices = sorted(store.completed())
        if run:
            splits = drawn_splits(indices, run["config"]["seed"], run["config"]["val_share"])
        store.assemble(intake.header.entries(), indices, splits=splits)
    if not run and any(manifest and manifest.get("shard") for manifest in intake.manifests):
        print("These are not all shards of one run, so their images have new numbers.", file=sys.stderr)
    if intake.repeats:
        print(f"Images that were given twice, and taken once: {intake.repeats}", file=sys.stderr)
    if run and (absent := set(range(run["config"]["images"])).difference(indices)):
        print(
            f"{len(absent)} of the run's {run['config']['images']} images are in no shard, such as "
            f"{min(absent)}. Merge the other shards too, or render them with `generate --out {out}`.",
            file=sys.stderr,
        )
    print(f"Wrote {out / ANNOTATIONS} (images: {len(indices)})")


class _Intake:
    """Reads and checks every source before anything is written, and keeps their labels on disk."""

    def __init__(self, out: Path) -> None:
        self.header, self.entries, self.repeats = MergedHeader(), Shelf(), 0
        self.manifests: list[dict[str, Any] | None] = []
        self.fingerprints: list[str] = []
        self._out = out.resolve()
        self._seen: dict[str, set[str]] = defaultdict(set)

    def add(self, source: Path) -> None:
        for split, dataset in _read(source).items():
            folder = dataset.path.parent
            if folder.resolve() == self._out:
                raise UserError(f"--out is {source}, which merge only reads. Choose another folder.")
            manifest = read_manifest(folder) if dataset.path.name in (ANNOTATIONS, TRAIN, VAL) else None
            self.manifests.append(manifest)
            self.fingerprints.append(dataset.fingerprint())
            translate = self.header.add(dataset)
            # Two folders of one identity hold the same image under the same name.
            origin = json.dumps(manifest["identity"]) if manifest else str(dataset.path.resolve())
            seen = self._seen[origin]
            for sample in dataset.samples:
                if sample.image["file_name"] in seen:
                    self.repeats += 1
                    continue
                seen.add(sample.image["file_name"])
                extras = _extras(sample) if manifest else {}
                self.entries.add(
                    _Entry(translate(sample), _whole_files(sample, bool(manifest)), split, extras)
                )


def _read(source: Path) -> dict[str, Dataset]:
    """A shard may hold no image, which no other command could use."""
    match locate(source):
        case [Path() as file] if next(members(file, "images.item"), None) is None:
            if (categories := next(members(file, "categories"), None)) is not None:
                return {"train": Dataset(file, {"categories": categories}, [])}
    return spool_splits(source)


def _whole_files(sample: Sample, ours: bool) -> list[str]:
    found = [key for key in file_keys(sample.image) if (file := sample.file(key)) and file.is_file()]
    keys = stored_keys(sample.image) if ours else found
    if faults := sample_damage(sample, keys, decode=False):
        raise UserError(f"{faults[0]} Run `check {sample.folder}`, which says how to mend it.")
    return keys


def _extras(sample: Sample) -> dict[str, Any]:
    path = Store(sample.folder).record_path(image_number(sample.image))
    record = read_json(path) if path.is_file() else {}
    return {key: value for key, value in record.items() if key not in ("image", "annotations")}


def _common_run(manifests: list[dict[str, Any] | None]) -> dict[str, Any] | None:
    """The manifest of the `generate` run that all the sources are parts of, if there is one."""
    runs = [manifest for manifest in manifests if manifest and "config" in manifest]
    if len(runs) < len(manifests) or any(run["identity"] != runs[0]["identity"] for run in runs):
        return None
    if len(shares := {run["config"]["val_share"] for run in runs}) > 1:
        raise UserError(
            f"The shards differ in --val-share: {', '.join(map(str, sorted(shares)))}. "
            "Repeat `generate` with one value for all, which renders nothing."
        )
    return max(runs, key=lambda run: run["config"]["images"])


def _copy_all(entries: Shelf, store: Store, keep_numbers: bool) -> dict[str, set[int]]:
    """Returns the images of each split's file, unless all are of one split."""
    discard_damaged(store)
    done = store.completed()
    splits: dict[str, set[int]] = defaultdict(set)
    with progress_bar("Merging", len(entries)) as progress:
        for position in range(len(entries)):
            entry: _Entry = entries[position]
            sample = entry.sample
            index = image_number(sample.image) if keep_numbers else position
            splits[f"{entry.split}.json"].add(index)
            annotations = [annotation | {"image_id": index} for annotation in sample.annotations]
            if index not in done or store.record(index)["annotations"] != annotations:
                image = sample.image | {"id": index}
                if not keep_numbers:
                    image["merged_from"] = str(sample.file())
                for key in entry.keys:
                    store.copy_in(index, image, key, sample.file(key) or Path())
                store.commit(index, {"image": image, "annotations": annotations, **entry.extras})
            progress.update()
    return splits if len(splits) > 1 else {}
