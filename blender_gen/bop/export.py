"""BOP's layout: models, and scenes of numbered images."""

from collections import defaultdict
from typing import Any

import trimesh

from blender_gen.bop.frames import FINEST_DEPTH_SCALE, FOLDERS, write_frame
from blender_gen.bop.models import find_models, write_models
from cocoset.coco import Dataset
from cocoset.errors import UserError
from cocoset.exports.job import Export
from cocoset.files import write_json
from cocoset.samples import Sample

_IMAGES_PER_SCENE = 1000


def write(export: Export) -> None:
    if export.boxes:
        raise UserError("--boxes goes with yolo and coco. BOP always has both boxes and masks.")
    datasets = list(export.splits.values())
    for dataset in datasets:
        _check(dataset)
    models = find_models(datasets)
    numbered = ((export.classes.index(name) + 1, name, model) for name, model in models.items())
    write_models(export.folder("models"), sorted(numbered, key=lambda each: each[0]))
    for split in export.splits:
        _write_split(export, split, models)
    image = datasets[0].samples[0].image
    (fx, _, cx), (_, fy, cy), _ = image["K"]
    camera = {"fx": fx, "fy": fy, "cx": cx, "cy": cy, "width": image["width"], "height": image["height"]}
    write_json(export.out / "camera.json", {**camera, "depth_scale": FINEST_DEPTH_SCALE}, indent=2)


def _check(dataset: Dataset) -> None:
    for sample in dataset.samples:
        posed = all({"pose", "scale", "segmentation"} <= each.keys() for each in sample.annotations)
        if not (posed and {"K", "depth_file"} <= sample.image.keys()) or "depth_is_relative" in sample.image:
            raise UserError(
                f"BOP needs poses, a camera and depth in metres, which {sample.file()} lacks. "
                "Export a dataset that `generate` wrote, or choose yolo or coco."
            )
        if "distortion_coefficients" in sample.image:
            raise UserError(
                f"{dataset.path} has lens distortion, and BOP's cameras have none. "
                "Generate without camera.distortion."
            )


def _write_split(export: Export, split: str, models: dict[str, trimesh.Trimesh]) -> None:
    numbers = export.class_numbers(split)
    objects = {
        category: (numbers[category] + 1, models[name])
        for category, name in export.splits[split].class_names.items()
        if name in models
    }

    def work(sample: Sample, _: str) -> tuple[str, int, dict[str, Any]]:
        scene = f"{split}_pbr/{sample.image['id'] // _IMAGES_PER_SCENE:06d}"
        for name in FOLDERS:
            export.folder(scene, name)
        return scene, sample.image["id"], write_frame(sample, export.out / scene, objects)

    scenes: dict[tuple[str, str], dict[int, Any]] = defaultdict(dict)
    for scene, image_id, entries in export.each_sample(split, work):
        for name, entry in entries.items():
            scenes[scene, name][image_id] = entry
    for (scene, name), contents in scenes.items():
        write_json(export.out / scene / f"{name}.json", contents)
