"""What is known about a picture besides its pixels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cocoset.errors import UserError
from cocoset.masks import Mask
from distort.config import Scene
from distort.depth import Depth, depth_percentile, without_holes
from distort.pixels import Window, bounds, moved, thinned


@dataclass(frozen=True, eq=False)
class SceneObject:
    name: str
    mask: Mask
    """The size of the picture, or a cut-out of it with an `origin`."""
    origin: tuple[int, int] | None = None
    """(x, y) of a cut-out's top left pixel."""
    crowd: bool = False
    """A crowd hides what is behind it, and neither moves nor takes the focus."""

    @classmethod
    def from_box(cls, name: str, box: Sequence[float], crowd: bool = False) -> "SceneObject":
        """An object known only by its COCO box, taken to be the ellipse that fills it."""
        left, top, width, height = (round(float(value)) for value in box)
        across, down = (
            ((2 * np.arange(side, dtype=np.float32) + 1) / side - 1) ** 2
            for side in (max(width, 1), max(height, 1))
        )
        return cls(name, across <= 1 - down[:, None], (left, top), crowd)

    def within(self, height: int, width: int) -> tuple[Window, Mask]:
        """Where the mask lies in a picture of this size, and that part of it."""
        left, top = self.origin or (0, 0)
        mask = self.mask[max(-top, 0) : max(height - top, 0), max(-left, 0) : max(width - left, 0)]
        whole = slice(0, mask.shape[0]), slice(0, mask.shape[1])
        return moved(whole, max(left, 0), max(top, 0)), np.asarray(mask, np.bool_)


@dataclass(frozen=True, eq=False)
class Region:
    """The part of an object that is in the picture."""

    index: int
    """Its place in `Context.objects`."""
    name: str
    crowd: bool
    window: Window
    mask: NDArray[np.uint8]
    """0 or 1 within the window, which fits it tightly."""
    scene_depth: Depth | None

    @cached_property
    def depth(self) -> float:
        """The median over the mask. NaN without depth, so that it is neither nearer nor farther."""
        if self.scene_depth is None:
            return math.nan
        return _median(self.scene_depth[self.window], self.mask.view(np.bool_))


@dataclass(frozen=True, eq=False)
class Context:
    depth: Depth | None = None
    """Metres along the optical axis, inf for sky. Holes (0 or NaN) take the nearest measured value."""
    objects: Sequence[SceneObject] = ()
    scene: Scene = "unknown"
    light: Sequence[float] | None = None
    """The unit vector towards the main light, in OpenCV camera axes."""
    K: ArrayLike | None = None
    diagonal: float | None = None
    """Pixel lengths scale with this. For a crop, give the whole picture's, in the crop's pixels."""
    metric: bool = True
    """False where depth is known only up to a factor."""

    def __post_init__(self) -> None:
        if self.scene not in get_args(Scene):
            raise UserError(f"scene = {self.scene!r}: use indoor, outdoor or unknown.")
        if self.light is not None and np.shape(self.light) != (3,):
            raise UserError(f"light = {self.light!r}: give a direction as (x, y, z).")
        if self.K is not None and not (np.size(self.K) == 9 and self.intrinsics(1, 1)[0] > 0):
            raise UserError(f"K = {self.K!r}: give a 3×3 camera matrix with a positive focal length.")
        if self.diagonal is not None and not 0 < self.diagonal < 1e5:
            raise UserError(f"diagonal = {self.diagonal!r}: give a length in pixels, under 100000.")
        if self.depth is not None:
            object.__setattr__(self, "depth", without_holes(self.depth))

    @property
    def z(self) -> Depth:
        """Depth, for effects that declare their need of it."""
        assert self.depth is not None
        return self.depth

    def intrinsics(self, height: int, width: int) -> tuple[float, float, float]:
        """Focal length and centre (x, y) in pixels. Without `K`, a normal lens: 53° across the diagonal."""
        if self.K is None:
            return float(self.diagonal or math.hypot(height, width)), (width - 1) / 2, (height - 1) / 2
        matrix = np.asarray(self.K, float).reshape(3, 3)
        return float(matrix[0, 0]), float(matrix[0, 2]), float(matrix[1, 2])

    def regions(self, height: int, width: int) -> list[Region]:
        """The objects that cover at least one pixel of the picture."""
        found = []
        for index, thing in enumerate(self.objects):
            (rows, columns), mask = thing.within(height, width)
            inner = bounds(mask)
            if (tight := mask[inner]).size:
                window = moved(inner, columns.start, rows.start)
                found.append(Region(index, thing.name, thing.crowd, window, tight.view(np.uint8), self.depth))
        return found

    def nearest_object(self) -> tuple[int | None, float]:
        """The index and depth of the nearest single object. Without one, the nearest surfaces' depth."""
        nearest: tuple[int | None, float] = None, math.inf
        for index, thing in enumerate(self.objects):
            window, mask = thing.within(*self.z.shape)
            if not thing.crowd and (depth := _median(self.z[window], mask)) < nearest[1]:
                nearest = index, depth
        return (None, depth_percentile(self.z, 10)) if nearest[0] is None else nearest


def _median(depth: Depth, mask: Mask) -> float:
    """From a grid of pixels, where the mask holds enough of them. NaN for an empty mask."""
    values = thinned(depth, 3000)[thinned(mask, 3000)]
    if values.size < 16:
        values = depth[mask]
    values.sort()
    return float(values[values.size // 2]) if values.size else math.nan
