"""Draws the presets' contact sheets and the README's picture: ./run python docs/images/scenes.py"""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from cluttergen.cli import run_command
from cocoset import masks
from cocoset.coco import Dataset, read_dataset
from cocoset.images import Picture, read_array
from cocoset.overlay import Outline, contact_sheet, draw_overlay

HERE = Path(__file__).parent


def rendered(preset: str) -> Dataset:
    folder = Path("out/sheets", preset)
    run_command("generate", preset, "--images", 6, "--out", folder)
    return read_dataset(folder)


def save(name: str, pictures: list[Picture], columns: int, width: int) -> None:
    sheet = Image.fromarray(contact_sheet(pictures, columns))
    sheet.thumbnail((width, width))
    sheet.save(HERE / f"{name}.jpg", quality=85)


def outputs(dataset: Dataset, index: int) -> list[Picture]:
    sample = dataset.samples[index]
    nearness = 1 / read_array(sample.file("depth_file"))
    depth = cv2.applyColorMap(
        cv2.normalize(nearness, None, 20, 255, cv2.NORM_MINMAX, cv2.CV_8U), cv2.COLORMAP_MAGMA
    )
    palette = np.random.default_rng(0).integers(60, 256, (2**16, 3), np.uint8)
    palette[0] = 0
    outlines = [
        Outline(
            masks.decode(each["segmentation"]), dataset.class_names[each["category_id"]], each["category_id"]
        )
        for each in sample.annotations
    ]
    ids = palette[read_array(sample.file("instances_file"))]
    return [sample.picture(undistorted=True), depth[..., ::-1], ids, draw_overlay(sample.picture(), outlines)]


if __name__ == "__main__":
    datasets = {preset: rendered(preset) for preset in ("expo", "tabletop", "bin")}
    for preset, dataset in datasets.items():
        save(preset, [sample.picture(undistorted=True) for sample in dataset.samples], 3, 1920)
    save("output", outputs(datasets["tabletop"], 4), 4, 2000)
