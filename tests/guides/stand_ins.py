"""Tiny versions of what a guide's reader brings: models, photos, labels and depth."""

import json
from pathlib import Path

import cv2
import numpy as np
import trimesh

from cocoset.masks import box_polygon

_PHOTOS, _SIDE = 20, 48


def write_models(path: Path) -> None:
    file = path if path.suffix else path / "red.obj"
    file.parent.mkdir(parents=True, exist_ok=True)
    trimesh.creation.box((0.05, 0.07, 0.1)).export(file)


def write_photos(path: Path) -> None:
    _write([path] if path.suffix else [path / "0.jpg", path / "1.jpg"], _picture())


def write_depth(folder: Path) -> None:
    _write([folder / f"{number}.png" for number in range(_PHOTOS)], (_metres() * 1000).astype(np.uint16))


def write_dataset(path: Path, classes: list[str]) -> None:
    file = path if path.suffix else path / "coco_annotations.json"
    folder, numbers = f"{file.stem}-images", range(_PHOTOS)
    _write([file.parent / folder / f"{number}.jpg" for number in numbers], _picture())
    _write([file.parent / folder / "depth.tiff"], _metres())
    box = [12, 12, 24, 24]
    document = {
        "images": [
            {"id": number, "file_name": f"{folder}/{number}.jpg", "depth_file": f"{folder}/depth.tiff"}
            for number in numbers
        ],
        "annotations": [
            {
                "id": n,
                "image_id": n,
                "category_id": n % len(classes),
                "bbox": box,
                "segmentation": [box_polygon(box)],
            }
            for n in numbers
        ],
        "categories": [{"id": number, "name": name} for number, name in enumerate(classes)],
    }
    file.write_text(json.dumps(document))


def _picture() -> np.ndarray:
    picture = np.full((_SIDE, _SIDE, 3), 120, np.uint8)
    picture[12:36, 12:36] = 30, 30, 220
    return picture


def _metres() -> np.ndarray:
    return np.tile(np.linspace(1, 3, _SIDE, dtype=np.float32), (_SIDE, 1))


def _write(files: list[Path], array: np.ndarray) -> None:
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        assert cv2.imwrite(str(file), array)
