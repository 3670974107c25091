"""One image of a dataset as the distortions take it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cocoset import masks
from cocoset.errors import UserError
from cocoset.samples import Sample
from distort.config import Scene
from distort.context import Context, SceneObject
from distort.datasets.depth_files import DepthFile

# Other tools use the keys `scene` and `light` for other things, such as a video's number.
_SCENES: dict[str, Scene] = {"indoor": "indoor", "outdoor": "outdoor"}


def object_annotations(sample: Sample) -> list[dict[str, Any]]:
    """All but a render's slivers, which are marked as crowds and are nothing of the kind."""
    return [entry for entry in sample.annotations if not (entry["iscrowd"] and "instance_id" in entry)]


def read_context(
    sample: Sample, class_names: Mapping[int, str], depth: DepthFile | None, scene: Scene | None = None
) -> Context:
    entry = sample.image
    values = depth.read(entry["height"], entry["width"]) if depth else None
    try:
        return Context(
            depth=values,
            objects=[_object(sample, annotation, class_names) for annotation in object_annotations(sample)],
            scene=scene or _SCENES.get(str(entry.get("scene")).lower(), "unknown"),
            light=entry["light"] if isinstance(entry.get("light"), list) else None,
            K=entry.get("K"),
            metric=depth is None or depth.metric,
        )
    except UserError as error:
        raise UserError(f"{entry['file_name']}: {error}") from None


def _object(sample: Sample, annotation: dict[str, Any], class_names: Mapping[int, str]) -> SceneObject:
    name, crowd = class_names[annotation["category_id"]], bool(annotation["iscrowd"])
    if rle := sample.rle(annotation):
        # Whole masks of a large photo with many objects would take gigabytes.
        mask, origin = masks.cropped(rle)
        return SceneObject(name, mask.astype(np.bool_), origin, crowd)
    left, top, width, height = annotation["bbox"]
    size = sample.image["width"], sample.image["height"]
    (left, top), (right, bottom) = np.clip([(left, top), (left + width, top + height)], 0, size)
    return SceneObject.from_box(name, (left, top, right - left, bottom - top), crowd)
