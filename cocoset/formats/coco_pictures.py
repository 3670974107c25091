"""Finding the pictures that a COCO file names."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from cocoset.errors import UserError
from cocoset.formats.paths import Finder
from cocoset.images import displayed_size


class Pictures:
    def __init__(self, coco_file: Path, first_name: str) -> None:
        self._coco_file, self._finder = coco_file, Finder()
        self._names: dict[str, str] = {}
        """By file, what the COCO file calls it."""
        # Beside the file, or else where COCO itself, CVAT and FiftyOne put them.
        beside, above = coco_file.parent, coco_file.absolute().parent.parent
        splits = coco_file.stem.partition("_")[2], coco_file.stem.rpartition("_")[2]
        folders = [beside, beside / "images", beside / "data"]
        folders += [parent / split for parent in (above / "images", above) for split in (*splits, "")]
        self.folder = next((each for each in folders if self._finder.at(each, first_name)), beside)

    def located(self, image: dict[str, Any]) -> dict[str, Any]:
        """The entry with a `file_name` that leads from `folder` to its picture, and with a size."""
        name = image["file_name"].replace("\\", "/")
        file = self._finder.at(self.folder, name) or self._moved(name)
        if file is None or not file.is_file():
            raise UserError(
                f"{self._coco_file}: the image {image['file_name']} is missing from {self.folder}. "
                "Export the labels with their images, or copy it there."
            )
        if (other := self._names.setdefault(str(file), name)) != name:
            raise UserError(
                f"{self._coco_file}: both {other} and {name} would be {file}. "
                "Give each image a path that leads from that file to its picture."
            )
        if file != self.folder / name:
            image["file_name"] = os.path.relpath(file, self.folder)
        size = image.get("width"), image.get("height")
        width, height = map(int, size) if all(size) else displayed_size(file)  # type: ignore[arg-type]
        return image | {"width": width, "height": height}

    def _moved(self, name: str) -> Path | None:
        """Label Studio puts pictures in `images`, but names them by URL or by a path in its own storage."""
        folders = [self.folder / "images", self.folder]
        from_url = unquote(name.partition("?d=")[2] or name.partition("?")[0])
        return self._finder.ending(folders, name) or self._finder.ending(folders, from_url)
