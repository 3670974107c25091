"""Rigid poses and the pinhole camera."""

import numpy as np

from assets.model import Floats
from blender_gen.plan import Camera

UP = np.array([0.0, 0.0, 1.0])


def rigid(rotation: Floats, translation: Floats) -> Floats:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = rotation, translation
    return pose


def apply(pose: Floats, points: Floats) -> Floats:
    return np.asarray(points @ pose[:3, :3].T + pose[:3, 3])


def turn(rotation_vector: Floats) -> Floats:
    # Plugins import this module for training too, where a user's environment may lack scipy.
    from scipy.spatial.transform import Rotation

    return np.asarray(Rotation.from_rotvec(rotation_vector).as_matrix())


def aligning(source: Floats, goal: Floats) -> Floats:
    """A rotation that takes one unit vector to another."""
    axis = np.cross(source, goal)
    sine, cosine = float(np.linalg.norm(axis)), float(source @ goal)
    if sine < 1e-9:
        axis = np.cross(source, np.eye(3)[np.abs(source).argmin()])
    return turn(axis / np.linalg.norm(axis) * np.arctan2(sine, cosine))


def direction(azimuth: float, elevation: float) -> Floats:
    return np.array(
        [np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)]
    )


def looking_at(point: Floats, distance: float, elevation: float, roll: float) -> Floats:
    """The pose of a camera that stands on the -Y side of `point`."""
    forward = -direction(-np.pi / 2, elevation)
    right = np.array([1.0, 0.0, 0.0])
    axes = np.stack([right, np.cross(forward, right), forward], axis=1)
    return rigid(axes @ turn(UP * roll), point - distance * forward)


def resized(camera: Camera, size: tuple[int, int]) -> Camera:
    """The same view in another number of pixels."""
    x, y = np.divide(size, camera.size)
    return Camera(
        np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]]) @ camera.K, size, camera.pose
    )


def project(k: Floats, points: Floats) -> Floats:
    """Pixels of points in camera coordinates."""
    return np.asarray(points[..., :2] / points[..., 2:] * k.diagonal()[:2] + k[:2, 2])


def rays(k: Floats, pixels: Floats) -> Floats:
    """The points at depth 1 behind pixels, in camera coordinates."""
    flat = (pixels - k[:2, 2]) / k.diagonal()[:2]
    return np.concatenate([flat, np.ones_like(flat[..., :1])], axis=-1)


def world_rays(camera: Camera, places: Floats) -> Floats:
    """The same in world axes, for places given from 0 to 1 across the picture."""
    return np.asarray(rays(camera.K, places * camera.size - 0.5) @ camera.pose[:3, :3].T)


def pixel_grid(size: tuple[int, int]) -> Floats:
    """Height × width × (x, y)."""
    return np.stack(np.meshgrid(np.arange(size[0], dtype=float), np.arange(size[1], dtype=float)), axis=-1)
