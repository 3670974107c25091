"""How far pictures are from converged ones, on the pixels that show a target or a distractor."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks import scenes
from cocoset.images import Picture, read_array, read_picture

Errors = NDArray[np.float64]


def squared_errors(picture: Picture, index: int, dataset: Path, reference: Path) -> Errors:
    """`dataset` is ours of the same scenes, and says where the objects are."""
    on_object = _tiles(read_array(dataset / "instances" / f"{index:06d}.png")) > 0
    differences = _tiles(picture).astype(float) - read_picture(reference / f"{index}.png")
    return np.asarray(differences[on_object] ** 2)


def psnr(errors: Iterable[Errors]) -> float:
    return round(float(10 * np.log10(255**2 / np.concatenate(list(errors)).mean())), 2)


def _tiles(array: NDArray[Any]) -> NDArray[Any]:
    side = scenes.TILE
    return np.vstack([array[top : top + side, left : left + side] for left, top in scenes.TILE_CORNERS])
