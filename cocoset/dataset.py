"""A dataset as it is read, whatever its format on disk."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cocoset.files import digest
from cocoset.samples import Sample


def name_key(name: str) -> str:
    """Classes match by name, whatever their letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).split()).casefold()


@dataclass(frozen=True)
class Dataset:
    path: Path
    """The COCO file, or the file that names a YOLO dataset's classes."""
    header: dict[str, Any]
    """All of a COCO file but its images and annotations."""
    samples: Sequence[Sample]
    labels_digest: str | None = None
    """Where the labels are not just the file at `path`."""

    @property
    def class_names(self) -> dict[int, str]:
        return {category["id"]: str(category["name"]) for category in self.header["categories"]}

    def fingerprint(self) -> str:
        """A digest that changes with the labels, and not with where the dataset lies."""
        return self.labels_digest or digest([self.path])
