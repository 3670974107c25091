"""Model files and scenes written from known numbers, and readers that share no code with the product."""

import json
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from pycocotools import mask as coco_mask

from blender_gen.catalogue import build_catalogue
from blender_gen.config import load_config
from blender_gen.plan import Camera, Lighting, Placed, ScenePlan
from blender_gen.pool import open_pool
from cocoset.store import Store

SMALL = [
    "tabletop",
    "--size",
    "96x64",
    "--set",
    "distractors.count=6",
    "--val-share",
    "0.4",
    "--device",
    "cpu",
]
"""The arguments of the `dataset` fixture, less `--images 6`."""

SIDE = 64
RIGHT_ANGLE_K = np.array([[32, 0, 31.5], [0, 32, 31.5], [0, 0, 1]])
"""A 90° lens: a point at (x, y, z) lands 32 x / z pixels from the picture's middle."""

EVEN_LIGHT = Lighting("studio", 0, np.full(3, 0.3), np.array([0.0, 0, -1]), np.full(3, 2.0), 0.2)


def rectangles_obj(*rectangles, header=""):
    """Each (left, top, right, bottom) is a group of its own at z = 0, with a whole texture on it."""
    lines = [header, "vt 0 1", "vt 1 1", "vt 1 0", "vt 0 0"]
    for number, (left, top, right, bottom) in enumerate(rectangles):
        lines += [f"o piece{number}", f"v {left} {top} 0", f"v {right} {top} 0"]
        lines += [f"v {right} {bottom} 0", f"v {left} {bottom} 0", "f -1/4 -2/3 -3/2 -4/1"]
    return "\n".join(lines) + "\n"


def write_png(path, rgb):
    pixels = np.array(rgb, np.uint8)
    order = [2, 1, 0, 3][: pixels.shape[2]]
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(cv2.imencode(".png", pixels[..., order])[1].tobytes())


def at(x, y, z, rotation=None):
    pose = np.eye(4)
    pose[:3, 3] = x, y, z
    pose[:3, :3] = np.eye(3) if rotation is None else rotation
    return pose


def decoded(rle):
    return coco_mask.decode(rle).astype(bool)


@dataclass
class Shot:
    """One image of a dataset, read back from its files."""

    folder: Path
    image: dict
    annotations: list

    def read(self, key):
        path = self.folder / self.image[key]
        return np.load(path) if path.suffix == ".npy" else cv2.imread(str(path), cv2.IMREAD_UNCHANGED)

    @property
    def rgb(self):
        return self.read("render_file")[..., ::-1]

    def surface_points(self, annotation):
        """Its masked pixels, lifted into the model file's coordinates."""
        rows, columns = np.nonzero(decoded(annotation["segmentation"]))
        pixels = np.column_stack([columns, rows]).astype(float)[:, None]
        bending = np.array(self.image.get("distortion_coefficients", [0.0] * 4))
        flat = cv2.undistortPoints(pixels, np.array(self.image["K"]), bending)[:, 0]
        points = np.column_stack([flat, np.ones(len(flat))]) * self.read("depth_file")[rows, columns, None]
        pose = np.array(annotation["pose"])
        return (points - pose[:3, 3]) @ pose[:3, :3] / annotation["scale"]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def labels(folder):
    """All but the pictures, whose last bits may depend on the number of threads."""
    return {
        path: data for path, data in contents(folder).items() if path.parts[0] not in ("images", "renders")
    }


def shots(folder):
    coco = json.loads((folder / "coco_annotations.json").read_text())
    return [
        Shot(folder, image, [each for each in coco["annotations"] if each["image_id"] == image["id"]])
        for image in coco["images"]
    ]


class Set:
    """A real worker that renders hand-made plans. The camera is at the origin, so world is camera."""

    def __init__(self, pool, catalogue, folder):
        self.pool, self.catalogue, self.folder, self.count = pool, catalogue, folder, 0

    def ask(self, *task):
        [(_, result)] = self.pool.run([task])
        assert not hasattr(result, "reason"), result.reason
        return result

    def thing(self, name, pose, scale=1.0, labelled=True, **changes):
        number = [target.class_name for target in self.catalogue.targets].index(name)
        placed = Placed(
            self.catalogue.targets[number].asset, scale, pose, target=number if labelled else None
        )
        return replace(placed, **changes)

    def shoot(self, *things, camera=None, lighting=EVEN_LIGHT):
        plan = ScenePlan(camera or Camera(RIGHT_ANGLE_K, (SIDE, SIDE)), list(things), [], lighting)
        return self.shoot_plan(plan)

    def shoot_plan(self, plan):
        self.count += 1
        self.ask("shoot", self.count, plan, Store(self.folder))
        record = Store(self.folder).record(self.count)
        return Shot(self.folder, record["image"], record["annotations"])


@contextmanager
def open_set(folder, preset=None, **overrides):
    config = load_config(preset, {"size": SIDE, "distort": False, **overrides})
    catalogue = build_catalogue(config)
    with open_pool(config, catalogue, tasks=1) as pool:
        yield Set(pool, catalogue, folder / "shots")
