"""Holding an output folder against other runs, and clearing away what a killed one left."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cocoset.errors import UserError
from cocoset.files import PARTIAL

LOCK = ".cluttergen.lock"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """By a file, since NFS shows a lock on a folder to no other machine."""
    path = folder / LOCK
    with path.open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # A run that has just ended may have removed the file that was opened.
            held = os.path.samestat(os.fstat(file.fileno()), path.stat())
        except (BlockingIOError, FileNotFoundError):
            held = False
        if not held:
            raise UserError(f"Another run is writing to {folder}. Wait for it, or stop it.")
        try:
            yield
        finally:
            path.unlink(missing_ok=True)


def remove_partial_files(folder: Path) -> None:
    """Only for the holder of its lock."""
    for leftover in list(folder.rglob(f".*{PARTIAL}")):
        if leftover.is_dir():
            shutil.rmtree(leftover)
        else:
            leftover.unlink(missing_ok=True)
