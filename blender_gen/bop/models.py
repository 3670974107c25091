"""The one rigid model that BOP wants for each class."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist

from assets.model import Floats
from assets.sources import Asset, ModelFile
from blender_gen.bop.mesh import load_meshes
from blender_gen.catalogue import TargetModel, build_catalogue
from blender_gen.config import GenerateConfig
from cocoset.coco import Dataset
from cocoset.errors import UserError
from cocoset.files import read_json, write_json
from cocoset.settings import validate
from cocoset.store import MANIFEST

MILLIMETRES_PER_METRE = 1000
_POINTS_AT_ONCE = 256


def find_models(datasets: list[Dataset]) -> dict[str, trimesh.Trimesh]:
    """By class name, for the classes that are in view: in millimetres, about their files' own origins."""
    scales = _scales(datasets)
    path, manifest = _generate_manifest(datasets[0].path.parent)
    targets = _targets(path, manifest["config"])
    assets = [_only_asset(name, targets) for name in scales]
    models = {}
    for (name, scale), asset, mesh in zip(scales.items(), assets, load_meshes(assets), strict=True):
        source = asset.source
        if isinstance(source, ModelFile) and manifest["assets"].get(str(source.path)) != mesh.digest:
            raise UserError(
                f"{source.path} has changed since {path.parent} was rendered. Put the old one back."
            )
        vertices, colours = mesh.vertices * scale * MILLIMETRES_PER_METRE, np.rint(mesh.colours * 255)
        model = trimesh.Trimesh(vertices, mesh.faces, vertex_colors=colours.astype(np.uint8), process=False)
        model.remove_unreferenced_vertices()
        models[name] = model
    return models


def write_models(folder: Path, models: Iterable[tuple[int, str, trimesh.Trimesh]]) -> None:
    """Each comes with its `obj_id` and its class."""
    info = {}
    for number, name, model in models:
        model.export(folder / f"obj_{number:06d}.ply", vertex_normal=True)
        info[number] = {"name": name, "diameter": _diameter(np.asarray(model.vertices))}
        for axis, low, size in zip("xyz", model.bounds[0], model.extents, strict=True):
            info[number] |= {f"min_{axis}": low, f"size_{axis}": size}
    write_json(folder / "models_info.json", info, indent=2)


def _diameter(vertices: Floats) -> float:
    # Joggling lets a flat model have a hull.
    hull = vertices[ConvexHull(vertices, qhull_options="QJ").vertices] if len(vertices) > 4 else vertices
    starts = range(0, len(hull), _POINTS_AT_ONCE)
    return max(float(cdist(hull[start : start + _POINTS_AT_ONCE], hull[start:]).max()) for start in starts)


def _scales(datasets: list[Dataset]) -> dict[str, float]:
    scales: dict[str, float] = {}
    for dataset in datasets:
        names = dataset.class_names
        for annotation in (each for sample in dataset.samples for each in sample.annotations):
            name = names[annotation["category_id"]]
            if not math.isclose(scales.setdefault(name, annotation["scale"]), annotation["scale"]):
                raise UserError(
                    f"{dataset.path}: copies of {name} differ in size, and BOP has one model for each class. "
                    "Generate with one model for it, whose `size` is one number or is not set."
                )
    return scales


def _generate_manifest(folder: Path) -> tuple[Path, dict[str, Any]]:
    """That of the dataset itself, or of the one that it was distorted from."""
    path, seen = folder / MANIFEST, set()
    while path.is_file() and path not in seen:
        seen.add(path)
        manifest = read_json(path)
        if "assets" in manifest:
            return path, manifest
        if isinstance(manifest.get("source"), str):
            path = Path(manifest["source"]).with_name(MANIFEST)
    raise UserError(
        f"BOP needs the models, but {path} is missing or does not name them. "
        "Export the folder that `generate` wrote."
    )


def _targets(manifest: Path, config: dict[str, Any]) -> list[TargetModel]:
    """The distractors and backgrounds need no longer exist."""
    values = _without_nulls({"models": config["models"], "targets": config["targets"]})
    values["distractors"] = {"count": 0}
    try:
        return build_catalogue(validate(GenerateConfig, values, str(manifest))).targets
    except UserError as error:
        raise UserError(f"BOP needs the models where {manifest} says they were. {error}") from None


def _without_nulls(value: Any) -> Any:
    """Unset keys are stored as null. An entry's must give way to `targets`, and `colour` refuses null."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value


def _only_asset(class_name: str, targets: list[TargetModel]) -> Asset:
    matches = [target for target in targets if target.class_name == class_name]
    if not matches:
        raise UserError(f"No model of the class {class_name} is left. Put it back where it was.")
    if len({each.asset.source for each in matches}) > 1 or any(
        each.options.optional_parts for each in matches
    ):
        raise UserError(
            f"The class {class_name} has several shapes, and BOP has one model for each class. "
            "Generate with a `name` for each model, and without `optional_parts`."
        )
    return matches[0].asset
