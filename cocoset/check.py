"""The `check` job for a dataset: every file is decoded, and compared with the labels."""

import sys
from collections.abc import Iterable
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

from cocoset.coco import members, spool_splits
from cocoset.damage import SUSPECTS, record_damage, sample_damage
from cocoset.errors import UserError
from cocoset.files import write_json
from cocoset.shards import shard_indices
from cocoset.store import ANNOTATIONS, TRAIN, VAL, Store, image_number, read_manifest
from cocoset.threads import in_threads

_MAX_SHOWN = 50


def check_dataset(path: Path) -> None:
    folder = path.parent if path.name == ANNOTATIONS else path
    if manifest := read_manifest(folder):
        images, faults = _check_ours(Store(folder), manifest)
        remedy = "Repeat the command that wrote it, which makes only those images again."
    else:
        images, faults = _check_foreign(path)
        remedy = "Replace those files, or take their images out of the labels."
    if faults:
        more = [f"… and {len(faults) - _MAX_SHOWN} more"] if len(faults) > _MAX_SHOWN else []
        raise UserError("\n  ".join([f"{path} has faults. {remedy}", *faults[:_MAX_SHOWN], *more]))
    print(f"{path} is whole (images: {images})")


def _check_ours(store: Store, manifest: dict[str, Any]) -> tuple[int, list[str]]:
    present = store.completed()
    indices = sorted(present)
    found = in_threads("Checking", partial(record_damage, store, decode=True), indices)
    damage = {index: faults for index, faults in zip(indices, found, strict=True) if faults}
    _leave_note(store.folder / SUSPECTS, sorted(damage))
    config = manifest.get("config", {})
    expected = set(shard_indices(config.get("images", 0), manifest.get("shard")))
    sound, coco_faults = present - damage.keys(), []
    for name in (ANNOTATIONS, TRAIN, VAL):
        file = store.folder / name
        if not file.exists():
            if name == ANNOTATIONS or config.get("val_share"):
                coco_faults.append(f"{file} is missing.")
            continue
        try:
            listed = [image_number(image) for image in members(file, "images.item")]
            expected.update(listed)
            if name == ANNOTATIONS and (unlisted := present.difference(listed)):
                coco_faults.append(f"{file} lacks {len(unlisted)} images, such as {min(unlisted)}.")
            elif sound.issuperset(listed) and not _matches_records(file, listed, store):
                coco_faults.append(f"{file} differs from the images' records.")
        except (UserError, KeyError, TypeError, ValueError):
            coco_faults.append(f"{file} is cut short, or is not this dataset's COCO file.")
    faults = [fault for index in sorted(damage) for fault in damage[index]]
    faults += [f"{store.record_path(index)} is missing." for index in sorted(expected - present)]
    return len(present), coco_faults + faults


def _check_foreign(path: Path) -> tuple[int, list[str]]:
    damage = partial(sample_damage, keys=["file_name"], decode=True)
    splits = [dataset.samples for dataset in spool_splits(path).values()]
    faults = [
        fault for samples in splits for found in in_threads("Checking", damage, samples) for fault in found
    ]
    return sum(map(len, splits)), sorted(faults)


def _matches_records(file: Path, listed: list[int], store: Store) -> bool:
    def same(found: Iterable[Any], wanted: Iterable[Any]) -> bool:
        return all(one == other for one, other in zip_longest(found, wanted))

    annotations = (annotation for index in listed for annotation in store.record(index)["annotations"])
    return same(members(file, "images.item"), (store.record(index)["image"] for index in listed)) and same(
        members(file, "annotations.item"),
        ({"id": number, **annotation} for number, annotation in enumerate(annotations, 1)),
    )


def _leave_note(path: Path, damaged: list[int]) -> None:
    """So that the next run need decode no other image."""
    try:
        if damaged:
            write_json(path, damaged)
        elif path.exists():
            path.unlink()
    except OSError as error:
        print(f"Cannot write {path}: {error.strerror}. Check again where it can be.", file=sys.stderr)
