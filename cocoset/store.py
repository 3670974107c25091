"""A dataset being written: one image at a time, resumably, under one identity."""

import fcntl
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cocoset.errors import UserError
from cocoset.files import PARTIAL, atomic, make_writable_folder, read_json, write_json

FORMAT_VERSION = 1
GENERATOR_VERSION = "0.1.0"
MANIFEST = "dataset.json"
ANNOTATIONS = "coco_annotations.json"


@dataclass(frozen=True)
class Store:
    folder: Path

    def path(self, relative: str) -> Path:
        """Where to write one of an image's files."""
        path = self.folder / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def commit(self, index: int, record: Mapping[str, Any]) -> None:
        """Mark an image as complete, after its files. `record` holds its COCO `image` and `annotations`."""
        write_json(self.path(_record_name(index)), record)

    def record(self, index: int) -> Any:
        return read_json(self.folder / _record_name(index))

    def completed(self) -> set[int]:
        return {int(path.stem) for path in self.folder.glob("records/[0-9]*.json") if path.stem.isdigit()}

    def assemble(self, header: Mapping[str, Any], indices: list[int], name: str = ANNOTATIONS) -> None:
        """Write a COCO file from these records, one at a time. Annotations without ids are numbered."""
        images = (self.record(index)["image"] for index in indices)
        unnumbered = (annotation for index in indices for annotation in self.record(index)["annotations"])
        annotations = ({"id": number, **annotation} for number, annotation in enumerate(unnumbered, 1))
        with atomic(self.folder / name) as partial, partial.open("w") as file:
            file.write(json.dumps(header)[:-1])
            file.writelines(_json_member("images", images))
            file.writelines(_json_member("annotations", annotations))
            file.write("}\n")


@contextmanager
def open_store(folder: Path, identity: Mapping[str, Any], details: Mapping[str, Any]) -> Iterator[Store]:
    """Start or resume a dataset."""
    with claim_folder(folder, MANIFEST, identity, details):
        yield Store(folder)


@contextmanager
def claim_folder(
    folder: Path, manifest_name: str, identity: Mapping[str, Any], details: Mapping[str, Any]
) -> Iterator[None]:
    """Start or resume an output folder, and hold it against other runs.

    `identity` is all that decides its contents; a folder with another is refused untouched. `details` are
    only noted in the manifest.
    """
    make_writable_folder(folder)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"Another run is writing to {folder}. Wait for it, or stop it.") from None
        manifest = {
            "format_version": FORMAT_VERSION,
            "generator_version": GENERATOR_VERSION,
            "identity": json.loads(json.dumps(identity)),
            **details,
        }
        _refuse_strangers(folder / manifest_name, manifest)
        for leftover in folder.rglob(f".*{PARTIAL}"):
            leftover.unlink()
        write_json(folder / manifest_name, manifest, indent=2)
        yield
    finally:
        os.close(descriptor)


def _refuse_strangers(path: Path, manifest: dict[str, Any]) -> None:
    folder = path.parent
    if not path.exists():
        if any(folder.glob("[!.]*")):
            raise UserError(f"{folder} holds other files. Choose a new or empty folder for --out.")
        return
    stored = read_json(path)
    if not isinstance(stored, dict) or stored.get("format_version") != FORMAT_VERSION:
        raise UserError(f"{path} is not of format version {FORMAT_VERSION}. Choose another --out.")
    changes = list(_differences(stored.get("identity"), manifest["identity"], ""))
    # A run that failed before it made anything must not stand in the way of its correction.
    if changes and any(other != path and other.is_file() for other in folder.rglob("[!.]*")):
        raise UserError(
            f"{folder} was made with a different config. Repeat that one, or choose another --out.\n  "
            + "\n  ".join(changes[:5])
        )


def _differences(stored: Any, wanted: Any, key: str) -> Iterator[str]:
    if isinstance(stored, dict) and isinstance(wanted, dict):
        for name in {**stored, **wanted}:
            yield from _differences(stored.get(name), wanted.get(name), f"{key}.{name}".lstrip("."))
    elif stored != wanted:
        yield f"{key}: was {stored!r:.70}, now {wanted!r:.70}"


def _json_member(key: str, items: Iterable[Any]) -> Iterator[str]:
    yield f',\n"{key}": ['
    for position, item in enumerate(items):
        yield ("," if position else "") + "\n" + json.dumps(item)
    yield "]"


def _record_name(index: int) -> str:
    return f"records/{index:06d}.json"
