"""Finding each image's depth file, and reading it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field

from cocoset.errors import UserError
from cocoset.files import files_under
from cocoset.images import read_array
from cocoset.samples import Sample
from cocoset.settings import Settings, UserPath
from distort.depth import Depth, from_inverse
from distort.pixels import Array

SUFFIXES = (".tiff", ".tif", ".npy", ".png")
ASPECT_TOLERANCE = 0.03
"""A depth map of another size is stretched to its image only if their shapes are this much alike."""


class DepthOptions(Settings):
    folder: UserPath | None = None
    """TIFF, NPY or PNG depth files with the images' stems."""
    units_per_metre: Annotated[float, Field(gt=0)] | None = None
    """Their scale: 1000 for millimetres. Files of integers need it."""
    inverse: bool = False
    """They hold relative inverse depth, in which larger is nearer."""
    model: str | None = None
    """A Hugging Face model's id or folder, to estimate the depth that is missing."""


@dataclass(frozen=True)
class DepthFile:
    path: Path
    units_per_metre: float | None = None
    inverse: bool = False
    metric: bool = True

    def read(self, height: int, width: int) -> Depth:
        """At the image's size. Holes are 0 or NaN."""
        stored = _plane(self.path)
        if self.inverse:
            depth = from_inverse(stored)
        elif stored.dtype.kind == "f" or self.units_per_metre:
            depth = stored.astype(np.float32) / np.float32(self.units_per_metre or 1)
        else:
            raise UserError(
                f"{self.path} holds integers, which need a scale. Give --depth-units-per-metre "
                "(1000 for millimetres), or --inverse-depth if larger values are nearer."
            )
        rows, columns = depth.shape
        if (rows, columns) == (height, width):
            return depth
        if abs(columns * height / (rows * width) - 1) > ASPECT_TOLERANCE:
            raise UserError(
                f"{self.path} is {columns}x{rows}, but its image is displayed at {width}x{height}. "
                "Give depth of the same view, after any EXIF rotation."
            )
        # Interpolation would invent surfaces between an object and the wall behind it.
        return np.asarray(
            cv2.resize(depth, (width, height), interpolation=cv2.INTER_NEAREST_EXACT), np.float32
        )


def own_depth(sample: Sample) -> DepthFile | None:
    """The file that the image's entry names, as the entry describes it."""
    path = sample.file("depth_file")
    if path and not path.is_file():
        raise UserError(f"{path}, the depth_file of {sample.image['file_name']}, is missing.")
    metric = not sample.image.get("depth_is_relative")
    return DepthFile(path, _entry_scale(sample), metric=metric) if path else None


def find_depth(samples: Sequence[Sample], options: DepthOptions) -> Callable[[int], DepthFile | None]:
    """Gives the depth file of the sample at a position. The user's folder comes before what entries name."""
    matches = _matched(samples, options.folder) if options.folder else None

    def depth_at(position: int) -> DepthFile | None:
        sample, match = samples[position], matches[position] if matches else None
        file = DepthFile(Path(match), _entry_scale(sample)) if match else own_depth(sample)
        # The options describe the user's files, and depth that cluttergen stored is in its final form.
        if file and (match or "render_file" not in sample.image):
            scale = options.units_per_metre or file.units_per_metre
            return DepthFile(file.path, scale, options.inverse, file.metric and not options.inverse)
        return file

    if (options.inverse or options.units_per_metre) and not any(map(depth_at, range(len(samples)))):
        raise UserError("A depth option is set, but no image has a depth file. Give --depth DIR.")
    return depth_at


def _matched(samples: Sequence[Sample], folder: Path) -> list[str | None]:
    if not folder.is_dir():
        raise UserError(f"--depth {folder} is not a folder.")
    by_stem = defaultdict(list)
    for path in files_under(folder, SUFFIXES):
        by_stem[path.stem.casefold()].append(path)
    matches: list[str | None] = []
    owners: dict[Path, PurePosixPath] = {}
    for sample in samples:
        names = [PurePosixPath(name.replace("\\", "/")) for name in _names(sample)]
        name = next((name for name in names if name.stem.casefold() in by_stem), None)
        if name is None:
            matches.append(None)
            continue
        # Depth may lie among the pictures, and a PNG picture is not its own depth.
        files = [path for path in by_stem[name.stem.casefold()] if not path.samefile(sample.file() or "")]
        if len(files) > 1:
            files = [path for path in files if path.parent.name == name.parent.name] or files
        if len(files) > 1:
            raise UserError(f"Both {files[0]} and {files[1]} could be the depth of {name}. Keep one.")
        if files and owners.setdefault(files[0], name) != name:
            raise UserError(
                f"{files[0]} could be the depth of {owners[files[0]]} or of {name}. "
                "Put depth files in folders named as their images' are."
            )
        matches.append(str(files[0]) if files else None)
    if not any(matches):
        raise UserError(
            f"--depth {folder} holds no {', '.join(SUFFIXES)} file with the stem of an image, "
            f"such as {samples[0].image['file_name']}."
        )
    return matches


def _names(sample: Sample) -> list[str]:
    return [sample.image[key] for key in ("source_name", "file_name") if key in sample.image]


def _entry_scale(sample: Sample) -> float | None:
    scale = sample.image.get("depth_units_per_metre")
    if scale is not None and not (isinstance(scale, int | float) and scale > 0):
        raise UserError(
            f"{sample.image['file_name']}: depth_units_per_metre = {scale!r}. Give a positive number."
        )
    return scale


def _plane(path: Path) -> Array:
    if path.suffix.lower() == ".npy":
        try:
            stored: Array = np.asarray(np.load(path))
        except (OSError, ValueError, EOFError):
            raise UserError(f"{path} is damaged, or is not a numpy array of numbers.") from None
        if stored.ndim > 2:
            stored = stored.squeeze()
    else:
        stored = read_array(path)
        if stored.ndim == 3 and np.array_equal(stored[..., 0], stored[..., 2], equal_nan=True):
            stored = stored[..., 0]
    if stored.ndim != 2 or not stored.size or stored.dtype.kind not in "fiu":
        raise UserError(
            f"{path} holds {stored.dtype} of shape {stored.shape}. "
            "Give one number per pixel, not a coloured map."
        )
    return stored
