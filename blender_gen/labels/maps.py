"""The optional labels that have a value per pixel. Each is in the rendered camera's pixels."""

import numpy as np
from numpy.typing import NDArray

from blender_gen.frame import Frame
from blender_gen.geometry import apply, pixel_grid, rays
from blender_gen.lens import Lens
from blender_gen.plan import ScenePlan


def camera_normals(plan: ScenePlan, frame: Frame) -> NDArray[np.float32]:
    """Unit vectors in the camera's axes; 0 where nothing is hit."""
    assert frame.normals is not None
    normals = frame.normals @ plan.camera.pose[:3, :3].astype(np.float32)
    lengths = np.linalg.norm(normals, axis=2, keepdims=True)
    return np.where(np.isfinite(frame.depth)[..., None], normals / np.maximum(lengths, 1e-9), 0).astype(
        np.float32
    )


def optical_flow(plan: ScenePlan, frame: Frame, lens: Lens) -> NDArray[np.float32]:
    """How many final pixels each visible point moves by the next frame. Exact, as the motions are rigid."""
    camera = lens.render_camera(plan.camera)
    pixels, flow = pixel_grid(camera.size), np.zeros((*frame.depth.shape, 2), np.float32)
    for instance_id, thing in enumerate(plan.objects, 1):
        if thing.next_pose is not None:
            mask = frame.instances == instance_id
            points = rays(camera.K, pixels[mask]) * frame.depth[mask, None]
            motion = np.linalg.inv(camera.pose) @ thing.next_pose @ np.linalg.inv(thing.pose) @ camera.pose
            flow[mask] = lens.project(plan.camera.K, apply(motion, points)) - lens.project(
                plan.camera.K, points
            )
    return flow
