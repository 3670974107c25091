"""COCO annotations and categories."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from assets.model import Floats, Indices
from assets.shape import Shape
from assets.sources import Asset
from blender_gen.catalogue import Catalogue, TargetModel
from blender_gen.config import Labels
from blender_gen.frame import Frame
from blender_gen.geometry import apply, project
from blender_gen.labels.silhouette import silhouette
from blender_gen.lens import Lens
from blender_gen.plan import Camera, Placed, ScenePlan
from blender_gen.planning.casting import ShapeOf
from cocoset import masks

_KEYPOINT_DEPTH_TOLERANCE = 0.02
"""As a share of the object's size."""


def categories(catalogue: Catalogue, labels: Labels) -> list[dict[str, Any]]:
    entries: list[dict[str, Any]] = [
        {"id": number, "name": name, "supercategory": "object"}
        for name, number in catalogue.class_ids.items()
    ]
    for entry in entries if labels.keypoints else ():
        entry.update(keypoints=_keypoint_names(catalogue, entry["name"]), skeleton=[])
    return entries


@dataclass(frozen=True)
class Annotator:
    catalogue: Catalogue
    labels: Labels
    lens: Lens
    shape_of: ShapeOf
    triangles_of: Callable[[Asset], tuple[Floats, Indices]]

    def annotations(self, plan: ScenePlan, frame: Frame) -> Iterator[dict[str, Any]]:
        """One for each target that shows at all. `frame` is as rendered, before the lens bends it."""
        camera, to_camera = self.lens.render_camera(plan.camera), np.linalg.inv(plan.camera.pose)
        instances = np.asfortranarray(self.lens.label(frame.instances))
        shown = np.bincount(instances.ravel("K"), minlength=len(plan.objects) + 1)
        in_view = self._in_view(camera)
        for instance_id, thing in enumerate(plan.objects, 1):
            if thing.target is None or not shown[instance_id]:
                continue
            model, pose = self.catalogue.targets[thing.target], to_camera @ thing.pose
            visible = instances == instance_id
            vertices, faces = self.triangles_of(thing.asset)
            whole = silhouette(apply(pose, vertices * thing.scale), faces, camera)
            unoccluded = frame.alone.get(instance_id, whole.mask)
            whole_area = whole.area * np.count_nonzero(unoccluded) / max(np.count_nonzero(whole.mask), 1)
            seen = (
                shown[instance_id]
                if in_view is None
                else np.count_nonzero((frame.instances == instance_id) & in_view)
            )
            fraction = min(1.0, float(seen / max(whole_area, 1)))
            rle = masks.encode(visible)
            annotation = {
                "category_id": self.catalogue.class_ids[model.class_name],
                "iscrowd": int(fraction < self.labels.min_visible),
                "area": int(shown[instance_id]),
                "bbox": masks.box(rle),
                "segmentation": rle,
                "instance_id": instance_id,
                "visible_fraction": round(fraction, 4),
                "scale": float(thing.scale),
                "pose": pose.tolist(),
            }
            if self.labels.amodal:
                amodal = masks.encode(self.lens.label(unoccluded) | visible)
                annotation.update(amodal_segmentation=amodal, amodal_bbox=masks.box(amodal))
            if self.labels.boxes_3d:
                annotation["box_3d"] = self._box(self.shape_of(thing.asset), thing.scale, pose, plan.camera)
            if self.labels.keypoints:
                annotation.update(self._keypoints(model, thing, pose, plan.camera, frame))
            if frame.parts is not None:
                parts, names = self.lens.label(frame.parts), self.shape_of(thing.asset).parts
                annotation["parts"] = [
                    {"name": names[number - 1], "segmentation": masks.encode(visible & (parts == number))}
                    for number in np.unique(parts[visible])
                ]
            yield annotation

    def _in_view(self, camera: Camera) -> masks.Mask | None:
        """The rendered pixels that a distorting lens keeps."""
        if self.lens.sources is None:
            return None
        rim = self.lens.sources
        outline = np.concatenate([rim[0], rim[:, -1], rim[-1, ::-1], rim[::-1, 0]])
        return masks.decode(masks.to_rle([(outline + 0.5).ravel().tolist()], *camera.size[::-1]) or {})

    def _box(self, shape: Shape, scale: float, pose: Floats, camera: Camera) -> dict[str, Any]:
        """The tightest box along the model file's axes."""
        bounds = np.array([shape.hull.min(axis=0), shape.hull.max(axis=0)]) * scale
        corners = apply(pose, np.array(list(product(*bounds.T))))
        return {
            "centre": corners.mean(axis=0).tolist(),
            "size": (bounds[1] - bounds[0]).tolist(),
            "corners": corners.tolist(),
            "corners_2d": self.lens.project(camera.K, corners).round(3).tolist(),
        }

    def _keypoints(
        self, model: TargetModel, thing: Placed, pose: Floats, camera: Camera, frame: Frame
    ) -> dict[str, Any]:
        """COCO's triples: 0 for absent or outside the picture, 1 for hidden, 2 for visible."""
        tolerance = _KEYPOINT_DEPTH_TOLERANCE * self.shape_of(thing.asset).longest * thing.scale
        rendered, triples = self.lens.render_camera(camera), []
        for name in _keypoint_names(self.catalogue, model.class_name):
            triples.append([0.0, 0.0, 0])
            if name not in model.options.keypoints or self._is_absent(name, model, thing):
                continue
            point = apply(pose, np.array(model.options.keypoints[name]) * thing.scale)
            pixel, source = self.lens.project(camera.K, point), project(rendered.K, point)
            if point[2] > 0 and _inside(pixel, camera) and _inside(source, rendered):
                # The farthest of four pixels, so that a slanted surface does not hide its own point.
                left, top = np.maximum(np.floor(source).astype(int), 0)
                hidden = frame.depth[top : top + 2, left : left + 2].max() < point[2] - tolerance
                triples[-1] = [*(pixel + 0.5).round(3).tolist(), 1 if hidden else 2]
        flat = [value for triple in triples for value in triple]
        return {"keypoints": flat, "num_keypoints": sum(triple[2] > 0 for triple in triples)}

    def _is_absent(self, keypoint: str, model: TargetModel, thing: Placed) -> bool:
        """Whether the part nearest to it is missing from this copy."""
        if not thing.asset.absent_parts:
            return False
        point = model.options.keypoints[keypoint]
        to_whole, to_copy = (
            np.linalg.norm(self.triangles_of(asset)[0] - point, axis=1).min()
            for asset in (model.asset, thing.asset)
        )
        return bool(to_copy > to_whole)


def _inside(pixel: Floats, camera: Camera) -> bool:
    return bool(((pixel >= -0.5) & (pixel < np.array(camera.size) - 0.5)).all())


def _keypoint_names(catalogue: Catalogue, class_name: str) -> list[str]:
    models = (model for model in catalogue.targets if model.class_name == class_name)
    return list(dict.fromkeys(name for model in models for name in model.options.keypoints))
