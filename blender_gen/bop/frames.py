"""One image's pictures, masks and entries."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import trimesh

from assets.model import Floats
from blender_gen.bop.models import MILLIMETRES_PER_METRE
from blender_gen.geometry import project
from blender_gen.labels.silhouette import silhouette
from blender_gen.plan import Camera
from cocoset import masks
from cocoset.exports.pictures import copy_picture
from cocoset.images import read_array, write_array
from cocoset.samples import Sample

FOLDERS = ("rgb", "depth", "mask", "mask_visib")
FINEST_DEPTH_SCALE = 0.1
_MAX_DEPTH_VALUE = 2**16 - 1


def write_frame(
    sample: Sample, scene: Path, objects: Mapping[int, tuple[int, trimesh.Trimesh]]
) -> dict[str, Any]:
    """`objects` has each category's `obj_id` and model. Returns its entry in each of the scene's files."""
    image, stem, depth_file = sample.image, f"{sample.image['id']:06d}", sample.file("depth_file")
    assert depth_file is not None
    camera = Camera(np.array(image["K"]), (image["width"], image["height"]))
    depth = read_array(depth_file) * MILLIMETRES_PER_METRE
    poses, infos, farthest = [], [], 0.0
    for number, annotation in enumerate(sample.annotations):
        obj_id, model = objects[annotation["category_id"]]
        pose = np.array(annotation["pose"])
        rotation, translation = pose[:3, :3], pose[:3, 3] * MILLIMETRES_PER_METRE
        points = np.asarray(model.vertices) @ rotation.T + translation
        alone = silhouette(points, np.asarray(model.faces), camera)
        visible = np.ascontiguousarray(masks.decode(annotation["segmentation"]))
        whole = alone.mask | visible
        outside = alone.area - np.count_nonzero(alone.mask)
        for folder, mask in (("mask", whole), ("mask_visib", visible)):
            write_array(scene / folder / f"{stem}_{number:06d}.png", mask.view(np.uint8) * np.uint8(255))
        poses.append(
            {"obj_id": obj_id, "cam_R_m2c": rotation.ravel().tolist(), "cam_t_m2c": translation.tolist()}
        )
        seen, total = int(np.count_nonzero(visible)), int(np.count_nonzero(whole) + outside)
        infos.append(
            {
                "bbox_obj": _projected_box(points, camera) if outside else _mask_box(whole),
                "bbox_visib": _mask_box(visible),
                "px_count_all": total,
                "px_count_valid": int(np.isfinite(depth[whole]).sum()),
                "px_count_visib": seen,
                "visib_fract": seen / total,
            }
        )
        farthest = max(farthest, points[:, 2].max())
    scale = _depth_scale(farthest)
    values = np.rint(depth / scale)
    stored = np.where(values <= _MAX_DEPTH_VALUE, values, 0).astype(np.uint16)
    write_array(scene / "depth" / f"{stem}.png", stored)
    copy_picture(sample, scene / "rgb", stem, ".jpg")
    scene_camera = {"cam_K": camera.K.ravel().tolist(), "depth_scale": scale}
    return {"scene_camera": scene_camera, "scene_gt": poses, "scene_gt_info": infos}


def _depth_scale(farthest_mm: float) -> float:
    """The finest power of ten at which 16 bits reach twice as far as the objects do."""
    return float(10 ** np.ceil(np.log10(max(2 * farthest_mm / _MAX_DEPTH_VALUE, FINEST_DEPTH_SCALE))))


def _mask_box(mask: masks.Mask) -> list[int]:
    """BOP's toolkit measures a box between the centres of its first and last pixels."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return [left, top, width - 1, height - 1]


def _projected_box(points: Floats, camera: Camera) -> list[int]:
    """Like the toolkit's, it reaches up to one picture past each edge."""
    pixels, size = project(camera.K, points[points[:, 2] > 0]), np.array(camera.size)
    low, high = np.clip([np.ceil(pixels.min(axis=0)), np.floor(pixels.max(axis=0))], -size, 2 * size - 1)
    return [int(value) for value in (*low, *(high - low))]
