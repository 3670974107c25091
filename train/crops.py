"""Training examples: square crops at the working scale, turned, recoloured and distorted afresh each time."""

from dataclasses import dataclass
from typing import Any, get_args

import cv2
import numpy as np
import torch
from detectron2.structures import Boxes, Instances
from numpy.typing import NDArray

from cocoset import masks
from cocoset.images import Picture, read_array
from cocoset.samples import Sample
from cocoset.seeds import stream
from distort.config import Scene
from distort.context import Context, SceneObject
from distort.protocol import degrade
from train.config import TrainConfig
from train.heads import IGNORED
from train.photometric import vary_camera, vary_targets

_MIN_SHARE_IN_CROP = 0.2
_MIN_PIXELS = 16
_CENTRED_ON_AN_OBJECT = 0.8


@dataclass(frozen=True)
class Source:
    sample: Sample
    class_numbers: dict[int, int]


@dataclass(frozen=True)
class Crops(torch.utils.data.Dataset):
    """Example N depends only on the seed and N."""

    config: TrainConfig
    classes: list[str]
    working_side: float
    synthetic: list[Source]
    real: list[Source]

    def __getitem__(self, number: int) -> dict[str, Any]:
        config, rng = self.config, stream(self.config.seed, number, "crop")
        is_real = bool(self.real) and (not self.synthetic or rng.random() < config.real_share)
        pool = self.real if is_real else self.synthetic
        source = pool[rng.integers(len(pool))]
        sample = source.sample
        warp = self._draw_warp(rng, sample)
        picture = _warped_picture(sample.picture(undistorted=True), warp, config.crop)
        bitmaps, classes, has_mask = self._objects(source, warp)
        objects = [
            SceneObject(self.classes[c], bitmap)
            for bitmap, c in zip(bitmaps, classes, strict=True)
            if c != IGNORED
        ]
        if config.augment.per_target and not is_real:
            outlined = [bitmap for bitmap, exact in zip(bitmaps, has_mask, strict=True) if exact]
            picture = vary_targets(rng, picture, outlined, config.augment.per_target)
        if config.augment.photometric:
            picture = vary_camera(rng, picture, config.augment.photometric)
        if config.distort:
            picture, _ = degrade(picture, self._context(sample, warp, objects), config.distort, rng)
        boxes = np.array([cv2.boundingRect(bitmap.view(np.uint8)) for bitmap in bitmaps], np.float32).reshape(
            -1, 4
        )
        boxes[:, 2:] += boxes[:, :2]
        instances = Instances(
            picture.shape[:2],
            gt_boxes=Boxes(torch.from_numpy(boxes)),
            gt_classes=torch.tensor(classes, dtype=torch.int64),
            bitmaps=torch.from_numpy(np.array(bitmaps, bool).reshape(-1, config.crop, config.crop)),
            has_mask=torch.tensor(has_mask, dtype=torch.bool),
        )
        return {"image": torch.from_numpy(picture).permute(2, 0, 1), "instances": instances}

    def _context(self, sample: Sample, warp: NDArray[np.float64], objects: list[SceneObject]) -> Context:
        """Only our own datasets' depth is used: it is float32, and has the picture's size."""
        image, depth = sample.image, None
        if "render_file" in image and (file := sample.file("depth_file")):
            depth = _warped(read_array(file), warp, self.config.crop, cv2.INTER_NEAREST, np.inf)
        return Context(
            depth,
            objects,
            image["scene"] if image.get("scene") in get_args(Scene) else "unknown",
            image.get("light") if "render_file" in image else None,
            diagonal=self.working_side * 2**0.5,
            metric=not image.get("depth_is_relative"),
        )

    def _draw_warp(self, rng: np.random.Generator, sample: Sample) -> NDArray[np.float64]:
        """The 2×3 map from the picture's pixels to the crop's."""
        augment, crop = self.config.augment, self.config.crop
        size = np.array([sample.image["width"], sample.image["height"]], float)
        scale = self.working_side / np.sqrt(size.prod()) * np.exp(rng.uniform(*np.log(augment.scale)))
        # A turned box is no longer tight, so only objects with masks may turn.
        may_turn = all(each.get("segmentation") for each in sample.annotations) and rng.random() < 0.5
        angle = rng.uniform(-augment.rotation, augment.rotation) if may_turn else 0
        half, centre = crop / scale / 2, rng.uniform(0, size)
        if sample.annotations and rng.random() < _CENTRED_ON_AN_OBJECT:
            box = np.array(sample.annotations[rng.integers(len(sample.annotations))]["bbox"])
            centre = box[:2] + box[2:] / 2 + rng.uniform(-0.7, 0.7, 2) * half
        centre = np.clip(centre, np.minimum(half, size / 2), np.maximum(size - half, size / 2)) - 0.5
        warp = np.asarray(cv2.getRotationMatrix2D(tuple(centre), angle, scale), float)
        warp[:, 2] += (crop - 1) / 2 - centre
        if augment.mirror and rng.random() < 0.5:
            warp[0] = [0, 0, crop - 1] - warp[0]
        return warp

    def _objects(
        self, source: Source, warp: NDArray[np.float64]
    ) -> tuple[list[masks.Mask], list[int], list[bool]]:
        sample, crop = source.sample, self.config.crop
        bitmaps, classes, has_mask = [], [], []
        for annotation in sample.annotations:
            left, top, width, height = annotation["bbox"]
            corners = (
                np.array([[x, y, 1] for x in (left, left + width) for y in (top, top + height)]) @ warp.T
            )
            outside = (corners.max(axis=0) < 0).any() or (corners.min(axis=0) > crop).any()
            if outside or annotation["category_id"] not in source.class_numbers:
                continue
            rle = sample.rle(annotation)
            outline = rle or sample.rle({"segmentation": [masks.box_polygon(annotation["bbox"])]})
            assert outline is not None
            # Masks decode column by column, so warping the transpose spares a copy.
            whole = masks.decode(outline).T.view(np.uint8) * np.uint8(255)
            bitmap = _warped(whole, warp[:, [1, 0, 2]], crop, cv2.INTER_LINEAR, 0) > 127
            if area := np.count_nonzero(bitmap):
                share = area / (masks.area(outline) * abs(np.linalg.det(warp[:, :2])))
                ignored = annotation["iscrowd"] or share < _MIN_SHARE_IN_CROP or area < _MIN_PIXELS
                bitmaps.append(bitmap)
                classes.append(IGNORED if ignored else source.class_numbers[annotation["category_id"]])
                has_mask.append(rle is not None)
        return bitmaps, classes, has_mask


def _warped(
    array: NDArray[Any], warp: NDArray[np.float64], side: int, interpolation: int, fill: float
) -> NDArray[Any]:
    return cv2.warpAffine(array, warp, (side, side), flags=interpolation, borderValue=(fill,) * 3)


def _warped_picture(picture: Picture, warp: NDArray[np.float64], side: int) -> Picture:
    shrink = int(1 / np.sqrt(abs(np.linalg.det(warp[:, :2]))) + 0.3)
    if shrink > 1:
        # A bilinear warp alone would alias.
        picture = np.asarray(
            cv2.resize(picture, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
        )
        warp = warp @ [[shrink, 0, (shrink - 1) / 2], [0, shrink, (shrink - 1) / 2], [0, 0, 1]]
    return _warped(picture, warp, side, cv2.INTER_LINEAR, 114)
