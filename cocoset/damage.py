"""What is wrong with the files of one image, and clearing the way to make it again."""

import os
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from cocoset import masks
from cocoset.errors import UserError
from cocoset.files import read_json
from cocoset.images import read_array
from cocoset.samples import Sample
from cocoset.store import Store, image_number, stored_keys

SUSPECTS = "damaged.json"
"""The images that `check` found damaged."""

_OUR_KEYS = {"file_name", "render_file", "next_file"}
_OUR_KEYS |= {"depth_file", "instances_file", "normals_file", "flow_file"}
_ENDINGS = {".jpg": b"\xff\xd9", ".png": b"IEND\xaeB`\x82"}


def discard_damaged(store: Store) -> set[int]:
    """Unmark the images that must be made again. Only those that `check` has listed are decoded."""
    listing = store.folder / SUSPECTS
    suspects = set(read_json(listing)) if listing.exists() else set()
    damaged = {index for index in store.completed() if record_damage(store, index, index in suspects)}
    for index in damaged:
        store.record_path(index).unlink()
    listing.unlink(missing_ok=True)
    if damaged:
        print(f"Damaged images to make again: {len(damaged)}", file=sys.stderr)
    return damaged


def record_damage(store: Store, index: int, decode: bool) -> list[str]:
    """A sentence for each fault. Without `decode`, it finds only files that are missing or cut short."""
    path = store.record_path(index)
    try:
        record = store.record(index)
        sample = Sample(store.folder, record["image"], list(record["annotations"]))
        if image_number(sample.image) != index:
            return [f"{path} is the record of another image."]
        return sample_damage(sample, stored_keys(sample.image), decode)
    except UserError:
        return [f"{path} is cut short, or is not JSON."]
    except (KeyError, TypeError, ValueError, AttributeError):
        return [f"{path} is not an image's record."]


def sample_damage(sample: Sample, keys: list[str], decode: bool) -> list[str]:
    faults = []
    for key in keys:
        path = sample.file(key)
        assert path is not None
        # A camera may leave bytes after a picture's end, and other tools' maps come in any form.
        ours = key in _OUR_KEYS and "render_file" in sample.image
        if not path.is_file():
            faults.append(f"{path} is missing.")
        elif ours and _is_cut_short(path):
            faults.append(f"{path} is cut short.")
        elif decode:
            try:
                if ours:
                    faults += _inconsistencies(sample, key, path)
                elif key == "file_name":
                    sample.picture()
            except UserError as error:
                faults.append(str(error))
    return faults


def _is_cut_short(path: Path) -> bool:
    size = path.stat().st_size
    if ending := _ENDINGS.get(path.suffix):
        with path.open("rb", buffering=0) as file:
            return os.pread(file.fileno(), len(ending), max(0, size - len(ending))) != ending
    try:
        if path.suffix == ".npy":
            np.load(path, mmap_mode="r")
        elif path.suffix == ".tiff":
            with tifffile.TiffFile(path) as tiff:
                page = tiff.pages.first
                return bool(page.dataoffsets[-1] + page.databytecounts[-1] > size)
    except (ValueError, EOFError, IndexError, struct.error):
        return True
    return not size


def _inconsistencies(sample: Sample, key: str, path: Path) -> Iterator[str]:
    values = np.load(path) if path.suffix == ".npy" else read_array(path)
    width, height = sample.image["width"], sample.image["height"]
    if values.shape[:2] != (height, width):
        yield f"{path} has the shape {values.shape}, but its labels are for {width}x{height}."
    elif key == "instances_file":
        ids = np.asfortranarray(values)
        if not all(_agrees(entry, ids) for entry in sample.annotations if "instance_id" in entry):
            yield f"{path} disagrees with the masks in its image's labels."


def _agrees(annotation: dict[str, Any], ids: Any) -> bool:
    # Encoding is the safe direction: pycocotools can crash on a damaged mask.
    rle = masks.encode(ids == annotation["instance_id"])
    expected = {"segmentation": rle, "area": masks.area(rle), "bbox": masks.box(rle)}
    return all(annotation.get(name) == value for name, value in expected.items())
