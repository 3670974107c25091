"""OpenCV's lens distortion: render through a wider pinhole, then bend the picture and every label alike."""

from dataclasses import dataclass, replace
from typing import Any, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from assets.model import Floats
from blender_gen.geometry import pixel_grid, project, rays
from blender_gen.plan import Camera
from cocoset.errors import UserError
from cocoset.images import Picture

A = TypeVar("A", bound=NDArray[Any])

_OVERSAMPLING = 1.4
_MAX_RENDERED_OVER_FINAL = 8


@dataclass(frozen=True, eq=False)
class Lens:
    """With no coefficients it changes nothing."""

    coefficients: tuple[float, ...] = ()
    pinhole: Camera | None = None
    sources: NDArray[np.float32] | None = None
    """For each final pixel, where it lies in the pinhole's picture."""

    def render_camera(self, camera: Camera) -> Camera:
        return replace(self.pinhole, pose=camera.pose) if self.pinhole else camera

    def picture(self, rendered: Picture) -> Picture:
        return self._bent(rendered, cv2.INTER_LINEAR)

    def label(self, rendered: A) -> A:
        """Never blends two values."""
        if rendered.dtype == bool:
            return self._bent(rendered.view(np.uint8), cv2.INTER_NEAREST).view(bool)  # type: ignore[return-value]
        return self._bent(rendered, cv2.INTER_NEAREST)

    def project(self, k: Floats, points: Floats) -> Floats:
        """Final pixels of points in camera coordinates."""
        if not self.coefficients or not points.size:
            return project(k, points)
        pixels, _ = cv2.projectPoints(
            points.reshape(-1, 1, 3), np.zeros(3), np.zeros(3), k, np.array(self.coefficients)
        )
        return np.asarray(pixels, float).reshape(*points.shape[:-1], 2)

    def _bent(self, rendered: A, interpolation: int) -> A:
        if self.sources is None:
            return rendered
        x, y = self.sources[..., 0], self.sources[..., 1]
        return cv2.remap(rendered, x, y, interpolation, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[return-value]


def make_lens(k: Any, size: tuple[int, int], coefficients: tuple[float, ...]) -> Lens:
    if not any(coefficients):
        return Lens()
    k, pixels = np.array(k, float), pixel_grid(size).reshape(-1, 1, 2)
    until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 200, 1e-4)
    straight = cv2.undistortPointsIter(pixels, k, np.array(coefficients), np.eye(3), k, until).reshape(-1, 2)
    low = straight.min(axis=0)
    sources = (straight - low) * _OVERSAMPLING + 1
    wide = np.array(
        [
            [_OVERSAMPLING, 0, 1 - low[0] * _OVERSAMPLING],
            [0, _OVERSAMPLING, 1 - low[1] * _OVERSAMPLING],
            [0, 0, 1],
        ]
    )
    width, height = np.ceil(sources.max(axis=0)) + 2
    error = np.abs(Lens(coefficients).project(k, rays(k, straight.astype(float))) - pixels[:, 0]).max()
    if not (error < 0.1 and width * height <= _MAX_RENDERED_OVER_FINAL * size[0] * size[1]):
        raise UserError(
            f"camera.distortion = {list(coefficients)} folds over, or bends too far, inside a "
            f"{size[0]}x{size[1]} picture. Check that camera.K was calibrated at this size."
        )
    pinhole = Camera(wide @ k, (int(width), int(height)))
    return Lens(coefficients, pinhole, sources.reshape(size[1], size[0], 2).astype(np.float32))
