"""A list that keeps its items on disk."""

import os
import pickle
import tempfile
import weakref
from array import array
from typing import Any


class Shelf:
    """Its file has no name, so it vanishes however the process ends.

    Reading moves no file position and touches no object per item, so threads and forked children can read
    at once, and share the eight bytes that each item takes in memory.
    """

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(prefix="cluttergen-")  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._offsets = array("q", [0])

    def add(self, item: Any) -> int:
        """Returns its position."""
        size = self._file.write(pickle.dumps(item, pickle.HIGHEST_PROTOCOL))
        self._file.flush()
        self._offsets.append(self._offsets[-1] + size)
        return len(self) - 1

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, position: int) -> Any:
        position = range(len(self))[position]
        start, end = self._offsets[position : position + 2]
        return pickle.loads(os.pread(self._file.fileno(), end - start, start))
