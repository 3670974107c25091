"""Sets a plan up in Blender."""

import math
from typing import Any

import blenderproc as bproc
import bpy
import numpy as np

from assets.blender.library import Library
from assets.colour import to_linear
from assets.model import Floats
from blender_gen.blender.world import World
from blender_gen.geometry import UP, turn
from blender_gen.plan import Camera, Look, Placed, ScenePlan, Slab

_OPENCV_TO_BLENDER_CAMERA = np.diag([1.0, -1.0, -1.0, 1.0])
_BOX_CORNERS = np.array([[x, y, z] for x in (0, 1) for y in (0, 1) for z in (0, 1)])
_BOX_FACES = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
_BOX_FACE_AXES = ((1, 2), (1, 2), (0, 2), (0, 2), (0, 1), (0, 1))


class Stage:
    """There is one per process, as Blender has one scene."""

    def __init__(self) -> None:
        bproc.init()
        self.library = Library()
        self.objects: list[Any] = []
        """The plan's objects, in its order."""
        self._scenery: list[Any] = []
        self._world = World()

    def show(self, plan: ScenePlan) -> None:
        self.clear()
        self.objects = [self._add_object(thing, number) for number, thing in enumerate(plan.objects, 1)]
        self._scenery = [self._add_slab(slab) for slab in plan.slabs]
        self._world.show(plan.lighting, plan.camera.size)
        distances = [math.dist(thing.pose[:3, 3], plan.camera.pose[:3, 3]) for thing in plan.objects]
        sizes = [self.library.shape(thing.asset).longest * thing.scale for thing in plan.objects]
        _set_camera(plan.camera, near=1e-3 * min(sizes, default=1), far=1e3 * max([*distances, 1.0]))
        self.library.trim()

    def clear(self) -> None:
        bpy.data.batch_remove([*self.objects, *self._scenery])
        self.objects, self._scenery = [], []

    def _add_object(self, thing: Placed, instance_id: int) -> Any:
        added = _add(self.library.mesh(thing.asset), f"object {instance_id}", thing.look)
        added.set_local2world_mat(thing.pose @ np.diag([thing.scale] * 3 + [1]))
        added.blender_obj.pass_index = instance_id
        return added.blender_obj

    def _add_slab(self, slab: Slab) -> Any:
        mesh = box_mesh(slab.low, slab.high)
        corners = (slab.low + _BOX_CORNERS * (slab.high - slab.low))[_BOX_FACES] / slab.tile
        uv = np.array([face[:, axes] for face, axes in zip(corners, _BOX_FACE_AXES, strict=True)])
        uv[4:] = uv[4:] @ turn(UP * slab.turn)[:2, :2]
        mesh.uv_layers.new().uv.foreach_set("vector", (uv + slab.turn).ravel())
        mesh.materials.append(self.library.material(slab.surface))
        return _add(mesh, "scenery", slab.look).blender_obj


def box_mesh(low: Floats, high: Floats) -> Any:
    mesh = bpy.data.meshes.new("box")
    mesh.from_pydata((low + _BOX_CORNERS * (high - low)).tolist(), [], _BOX_FACES.tolist())
    return mesh


def _add(mesh: Any, name: str, look: Look) -> Any:
    added = bproc.object.create_from_blender_mesh(mesh, name)
    added.blender_obj.color = ((0.5 + look.hue_turn) % 1, look.saturation, look.brightness, 1 / look.gloss)
    added.set_cp("paint", to_linear(look.paint).tolist())
    added.set_cp("finish", [float(value) for value in look.finish])
    added.set_cp("wear", [float(look.wear), float(look.wear_seed), 0.0])
    return added


def _set_camera(camera: Camera, near: float, far: float) -> None:
    bproc.camera.set_intrinsics_from_K_matrix(camera.K, *camera.size, clip_start=near, clip_end=far)
    # Blender replaces a keyframe by adding the difference, so the last scene would show in the rounding.
    bpy.context.scene.camera.animation_data_clear()
    bproc.camera.add_camera_pose(camera.pose @ _OPENCV_TO_BLENDER_CAMERA, frame=0)
