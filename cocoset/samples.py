"""An image with its annotations, and a list of them that stays on disk."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, overload

from cocoset import masks
from cocoset.errors import UserError
from cocoset.images import Picture, displayed_size, read_picture
from cocoset.shelf import Shelf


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
    """Samples of one folder, kept on disk. Threads and forked children can read them at the same time."""

    def __init__(self, folder: Path, samples: Iterable[Sample]) -> None:
        self._folder, self._shelf = folder, Shelf()
        for sample in samples:
            self._shelf.add((sample.image, sample.annotations))

    def __len__(self) -> int:
        return len(self._shelf)

    @overload
    def __getitem__(self, position: int) -> Sample: ...
    @overload
    def __getitem__(self, position: slice) -> list[Sample]: ...
    def __getitem__(self, position: int | slice) -> Sample | list[Sample]:
        if isinstance(position, slice):
            return [self[each] for each in range(len(self))[position]]
        return Sample(self._folder, *self._shelf[position])
