"""Lets a plan's objects fall, with Blender's rigid bodies."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix
from scipy.spatial import ConvexHull

from blender_gen.blender.stage import box_mesh
from blender_gen.geometry import rigid
from blender_gen.plan import ScenePlan
from blender_gen.planning.casting import ShapeOf

_MAX_FRAMES = 240
_CHECK_EVERY = 12
_STILL = 0.01
_MARGIN = 0.004


def settle(plan: ScenePlan, shape_of: ShapeOf) -> ScenePlan:
    """The plan with its objects at rest. The stage must be clear.

    BlenderProc's simulation edits the meshes that copies share and relies on undo. This one drops stand-in
    hulls, scaled to about one unit, the size at which Bullet is stable.
    """
    if not plan.objects:
        return plan
    shapes = [shape_of(thing.asset) for thing in plan.objects]
    unit = float(
        np.median([shape.longest * thing.scale for shape, thing in zip(shapes, plan.objects, strict=True)])
    )
    scene = bpy.context.scene
    # Importing an FBX file changes the frame rate.
    scene.render.fps, scene.render.fps_base = 24, 1
    bpy.ops.rigidbody.world_add()
    world = scene.rigidbody_world
    world.collection = bpy.data.collections.new("bodies")
    world.substeps_per_frame, world.solver_iterations = 6, 20
    world.point_cache.frame_start, world.point_cache.frame_end = 1, _MAX_FRAMES
    ceiling = 2 * max(thing.pose[2, 3] for thing in plan.objects) + 4 * unit
    scenery = []
    for slab in plan.slabs:
        # Walls reach up out of sight, so that nothing bounces out.
        high = np.array([*slab.high[:2], ceiling]) if slab.high[2] > 0 else slab.high
        half = (high - slab.low) / 2 / unit
        scenery.append(_body(box_mesh(-half, half), rigid(np.eye(3), (high + slab.low) / 2 / unit)))
    bodies, centres = [], []
    for thing, shape in zip(plan.objects, shapes, strict=True):
        points = (shape.coarse_hull - shape.centre) * thing.scale / unit
        mesh = bpy.data.meshes.new("hull")
        mesh.from_pydata(points.tolist(), [], ConvexHull(points, qhull_options="QJ").simplices.tolist())
        centres.append(rigid(np.eye(3), shape.centre * thing.scale))
        pose = thing.pose @ centres[-1]
        bodies.append(_body(mesh, rigid(pose[:3, :3], pose[:3, 3] / unit)))
    scene.frame_set(1)
    for body in scenery:
        body.rigid_body.type, body.rigid_body.collision_shape = "PASSIVE", "BOX"
    for body in [*scenery, *bodies]:
        settings = body.rigid_body
        settings.use_margin, settings.collision_margin, settings.friction = True, _MARGIN, 0.6
        settings.linear_damping, settings.angular_damping = 0.4, 0.7
    poses = _run(bodies)
    bpy.data.batch_remove([*scenery, *bodies])
    bpy.ops.rigidbody.world_remove()
    scene.frame_set(0)
    fallen = [
        replace(thing, pose=rigid(_orthonormal(pose[:3, :3]), pose[:3, 3] * unit) @ np.linalg.inv(centre))
        for thing, pose, centre in zip(plan.objects, poses, centres, strict=True)
    ]
    return replace(plan, objects=fallen, falling=False)


def _body(mesh: Any, pose: Any) -> Any:
    body = bpy.data.objects.new("body", mesh)
    body.matrix_world = Matrix(pose)
    bpy.context.scene.collection.objects.link(body)
    bpy.context.scene.rigidbody_world.collection.objects.link(body)
    return body


def _run(bodies: list[Any]) -> Any:
    poses = np.full((len(bodies), 4, 4), np.inf)
    for frame in range(1, _MAX_FRAMES + 1):
        bpy.context.scene.frame_set(frame)
        if frame % _CHECK_EVERY == 0:
            before, poses = poses, np.array([body.matrix_world for body in bodies], float)
            if np.abs(poses - before).max() < _STILL:
                break
    return poses


def _orthonormal(rotation: Any) -> Any:
    left, _, right = np.linalg.svd(rotation)
    return left @ right
