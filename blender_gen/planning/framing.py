"""The camera's lens, distance and attitude."""

from dataclasses import replace

import numpy as np

from assets.model import Floats
from blender_gen import config
from blender_gen.geometry import looking_at
from blender_gen.plan import Camera
from blender_gen.planning.draws import angle


def draw_lens(rng: np.random.Generator, settings: config.Camera, size: tuple[int, int]) -> Camera:
    if settings.K:
        return Camera(np.array(settings.K), size)
    if settings.focal_length:
        focal = rng.uniform(*settings.focal_length)
    else:
        focal = max(size) / 2 / np.tan(angle(rng, settings.fov) / 2)
    return Camera(np.array([[focal, 0, (size[0] - 1) / 2], [0, focal, (size[1] - 1) / 2], [0, 0, 1]]), size)


def distance_range(settings: config.Camera, camera: Camera, object_size: float) -> tuple[float, float]:
    """The user's, or else the one over which an object of this size has the wanted apparent size."""
    fills_picture = object_size * camera.K[0, 0] / np.sqrt(np.prod(camera.size))
    smallest, largest = settings.apparent_size
    return settings.distance or (
        max(fills_picture / largest, 0.7 * object_size),
        max(fills_picture / smallest, 0.7 * object_size),
    )


def aim(
    rng: np.random.Generator, settings: config.Camera, camera: Camera, point: Floats, distance: float
) -> Camera:
    return replace(
        camera, pose=looking_at(point, distance, angle(rng, settings.elevation), angle(rng, settings.roll))
    )
