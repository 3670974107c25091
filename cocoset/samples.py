"""An image with its annotations, and a list of them that stays on disk."""

import pickle
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cocoset import masks
from cocoset.errors import UserError
from cocoset.images import Picture, displayed_size, read_picture


@dataclass(frozen=True)
class Sample:
    """One image's COCO entry and its annotations, each with `bbox`, `area` and `iscrowd`."""

    folder: Path
    image: dict[str, Any]
    annotations: list[dict[str, Any]]

    def file(self, key: str = "file_name") -> Path | None:
        """The file that the entry names under `key`, such as `depth_file`."""
        name = self.image.get(key)
        return self.folder / name.replace("\\", "/") if name else None

    def picture(self, undistorted: bool = False) -> Picture:
        """`undistorted` takes the clean render, where the dataset has one."""
        path = (undistorted and self.file("render_file")) or self.file()
        assert path is not None
        picture = read_picture(path)
        self._check_size(path, picture.shape[1], picture.shape[0])
        return picture

    def check_header(self) -> None:
        """Find most of what `picture` would refuse, without decoding it."""
        for path in filter(None, (self.file(), self.file("render_file"))):
            self._check_size(path, *displayed_size(path))

    def _check_size(self, path: Path, width: int, height: int) -> None:
        if (width, height) != (self.image["width"], self.image["height"]):
            raise UserError(
                f"{path} is displayed at {width}x{height}, but its labels are for "
                f"{self.image['width']}x{self.image['height']}. Export the labels again from this file."
            )

    def rle(self, annotation: dict[str, Any]) -> masks.Rle | None:
        return masks.to_rle(annotation.get("segmentation"), self.image["height"], self.image["width"])


class Spool(Sequence[Sample]):
    """Samples in a temporary database, as a COCO file lists annotations apart from their images."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._length = folder, 0
        # SQLite keeps a database with no name in a file, which it deletes.
        self._database = sqlite3.connect("")
        self._database.executescript(
            "CREATE TABLE images (id UNIQUE, entry); CREATE TABLE annotations (image_id, entry);"
            "CREATE INDEX by_image ON annotations (image_id)"
        )

    def add_image(self, image: dict[str, Any]) -> None:
        self._database.execute("INSERT INTO images VALUES (?, ?)", (image["id"], pickle.dumps(image)))
        self._length += 1

    def add_annotation(self, annotation: dict[str, Any]) -> None:
        row = annotation["image_id"], pickle.dumps(annotation)
        self._database.execute("INSERT INTO annotations VALUES (?, ?)", row)

    def bare(self, image_id: Any) -> Sample | None:
        """The image of that id, without its annotations."""
        images = self._entries("images WHERE id = ?", image_id)
        return Sample(self._folder, images[0], []) if images else None

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, position: int) -> Sample:  # type: ignore[override]
        [image] = self._entries("images WHERE rowid = ?", range(self._length)[position] + 1)
        return Sample(self._folder, image, self._entries("annotations WHERE image_id = ?", image["id"]))

    def _entries(self, source: str, key: Any) -> list[dict[str, Any]]:
        rows = self._database.execute(f"SELECT entry FROM {source} ORDER BY rowid", (key,))
        return [pickle.loads(entry) for (entry,) in rows]
