"""A dataset being written: one image at a time, resumably, under one identity."""

import errno
import json
import re
import shutil
import socket
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cocoset.assembly import Record, coco_writer
from cocoset.errors import JobError, UserError
from cocoset.files import atomic, make_writable_folder, read_json, write_json
from cocoset.locks import LOCK, locked, remove_partial_files

FORMAT_VERSION = 1
GENERATOR_VERSION = "0.1.0"
MANIFEST = "dataset.json"
ANNOTATIONS = "coco_annotations.json"
TRAIN, VAL = "train.json", "val.json"
INFO = {"description": "cluttergen"}

_RECORDS = "records"
_FOLDERS = {"file_name": "images", "render_file": "renders"}


@dataclass(frozen=True)
class Store:
    folder: Path
    claimed: bool = False
    """Whether a run holds the folder, as every machine that writes to it must then be able to see."""

    def path(self, relative: str) -> Path:
        """Where to write one of an image's files."""
        # Listing the folder gets past NFS's memory of names that were absent.
        if self.claimed and not any(entry.name == LOCK for entry in self.folder.glob(".*")):
            raise UserError(
                f"{self.folder}, as {socket.gethostname()} sees it, is not this run's folder. "
                "Put --out on a file system that all workers share, or use --shard."
            )
        path = self.folder / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def place(self, index: int, image: dict[str, Any], key: str, suffix: str) -> Path:
        """Name one of an image's files in its COCO entry, and say where to write it."""
        image[key] = f"{_folder_for(key)}/{index:06d}{suffix}"
        return self.path(image[key])

    def copy_in(self, index: int, image: dict[str, Any], key: str, source: Path) -> None:
        with atomic(self.place(index, image, key, source.suffix)) as partial:
            shutil.copyfile(source, partial)

    def commit(self, index: int, record: Record) -> None:
        """Mark an image as complete, after its files."""
        write_json(self.path(_record_name(index)), record)

    def record_path(self, index: int) -> Path:
        return self.folder / _record_name(index)

    def record(self, index: int) -> Any:
        return read_json(self.record_path(index))

    def completed(self) -> set[int]:
        paths = self.folder.glob(f"{_RECORDS}/[0-9]*.json")
        return {int(path.stem) for path in paths if path.stem.isdigit()}

    def assemble(
        self, header: Mapping[str, Any], indices: Iterable[int], splits: Mapping[str, Container[int]]
    ) -> None:
        """Write the COCO file from these records, and one for each split, reading each record once."""
        with ExitStack() as stack:
            add = {
                file: stack.enter_context(coco_writer(self.folder / file, header))
                for file in (ANNOTATIONS, *splits)
            }
            for index in indices:
                record = self.record(index)
                for file in (ANNOTATIONS, *(split for split in splits if index in splits[split])):
                    add[file](record)


def file_keys(image: Mapping[str, Any]) -> list[str]:
    """The keys under which an image's entry names files."""
    named = (key for key, value in image.items() if value and isinstance(value, str))
    return [key for key in named if key == "file_name" or key.endswith("_file")]


def stored_keys(image: Mapping[str, Any]) -> list[str]:
    """Of those, the ones that a store placed. Another tool's `_file` key may name no file at all."""
    number = Path(image["file_name"]).stem
    return [key for key in file_keys(image) if image[key].startswith(f"{_folder_for(key)}/{number}")]


def image_number(image: Mapping[str, Any]) -> int:
    """Of an image in a store. Its COCO id may be another dataset's."""
    return int(Path(image["file_name"]).stem)


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """None for another tool's dataset, which may have a file of the same name."""
    stored = read_json(folder / MANIFEST) if (folder / MANIFEST).is_file() else None
    return stored if isinstance(stored, dict) and {"format_version", "identity"} <= stored.keys() else None


@contextmanager
def open_store(folder: Path, identity: Mapping[str, Any], details: Mapping[str, Any]) -> Iterator[Store]:
    """Start or resume a dataset."""
    try:
        with claim_folder(folder, MANIFEST, identity, details):
            try:
                yield Store(folder, claimed=True)
            finally:
                # Workers that were killed may have left some.
                remove_partial_files(folder)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise JobError(
            f"Cannot write {error.filename or folder}: {error.strerror}. Make room, and repeat the command."
        ) from None


@contextmanager
def claim_folder(
    folder: Path, manifest_name: str, identity: Mapping[str, Any], details: Mapping[str, Any]
) -> Iterator[None]:
    """Start or resume an output folder, and hold it against other runs.

    `identity` is all that decides its contents; a folder with another is refused untouched. `details` are
    only noted in the manifest.
    """
    make_writable_folder(folder)
    with locked(folder):
        manifest = {
            "format_version": FORMAT_VERSION,
            "generator_version": GENERATOR_VERSION,
            "identity": json.loads(json.dumps(identity)),
            **details,
        }
        _refuse_strangers(folder / manifest_name, manifest)
        remove_partial_files(folder)
        write_json(folder / manifest_name, manifest, indent=2)
        yield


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


def _folder_for(key: str) -> str:
    """`depth_file` goes to depth/. Another tool's key must neither leave the dataset nor take our folders."""
    plain = re.sub(r"[^\w-]", "_", key)
    stem = plain.removesuffix("_file")
    return _FOLDERS.get(key) or (plain if stem in ("", _RECORDS, *_FOLDERS.values()) else stem)


def _record_name(index: int) -> str:
    return f"{_RECORDS}/{index:06d}.json"
