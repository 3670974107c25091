"""Whole-or-nothing writes, and folders that can take them."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cocoset.errors import UserError

PARTIAL = ".partial"


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yields a file to write, which then becomes `path`: a reader, or a killed run, never sees half."""
    partial = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as partial:
        partial.write_bytes(content)


def write_json(path: Path, value: Any, indent: int | None = None) -> None:
    write_bytes(path, json.dumps(value, indent=indent, allow_nan=False).encode())


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise UserError(f"{path} cannot be read as JSON: {error}") from None


def digest(files: Iterable[Path]) -> str:
    """Of the files' contents alone, so that moving them does not make another dataset."""
    combined = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            combined.update(hashlib.file_digest(file, "sha256").digest())
    return combined.hexdigest()


def check_writable(folder: Path) -> None:
    """Refuse a folder that cannot be made or written to, and make nothing."""
    try:
        existing = next(
            path for path in (folder, *folder.absolute().parents) if path.exists() or path.is_symlink()
        )
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise UserError(f"Cannot write to {folder}: {error.strerror}. Choose another folder.") from None


def make_writable_folder(folder: Path) -> None:
    check_writable(folder)
    folder.mkdir(parents=True, exist_ok=True)


def files_under(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """Files of these types at any depth, in any letter case, less hidden ones such as macOS's `._name`."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes
        and not path.is_dir()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )
