"""Temporary folders that do not pile up, even when their owners are killed."""

import fcntl
import os
import shutil
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# Machines may share a temporary folder, and not see each other's locks.
_SUFFIX = f".{os.getuid()}@{socket.gethostname()}"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Each is locked while its owner lives. Making one removes those whose owners have died."""
    for other in Path(tempfile.gettempdir()).glob(f"cluttergen-*{_SUFFIX}"):
        with suppress(OSError), _locked(other):
            shutil.rmtree(other)
    fresh = Path(tempfile.mkdtemp(prefix="cluttergen-"))
    with _locked(fresh):
        # Only now can the others find it.
        folder = fresh.rename(f"{fresh}{_SUFFIX}")
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
