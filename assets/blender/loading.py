"""Any model as one mesh, in its own coordinates."""

import os
import struct
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from assets.blender import meshes
from assets.blender.build import build_mesh
from assets.blender.importers import IMPORTERS
from assets.blender.joining import join_new_objects
from assets.blender.materials import images_of, is_see_through, use_grey_alpha_maps
from assets.finding import check_picture_header, check_texture_size, require
from assets.limits import MAX_FILE_BYTES, check_triangles
from assets.shape import face_areas, used_vertices
from assets.sources import Asset, ModelFile
from assets.units import Axis, guess_metres_per_unit, guess_up
from cocoset.errors import UserError
from cocoset.images import PICTURE_SUFFIXES

_MAX_SENSIBLE_METRES = 20


@dataclass(frozen=True)
class Loaded:
    mesh: Any
    metres_per_unit: float = 1.0
    up: Axis = "z"
    has_materials: bool = True
    files: tuple[Path, ...] = ()


def load_asset(asset: Asset) -> Loaded:
    """The textures of a model that will be painted need not exist."""
    if isinstance(asset.source, ModelFile):
        return _load_file(asset.source, with_materials=asset.repaint != "all")
    return Loaded(build_mesh(asset.source.build(), type(asset.source).__name__))


def _load_file(source: ModelFile, with_materials: bool) -> Loaded:
    path = source.path
    earlier = _scene_blocks()
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UserError(f"{path} is over the limit of {MAX_FILE_BYTES >> 30} GB. Decimate it.")
        with tempfile.TemporaryDirectory(prefix="cluttergen-") as scratch:
            conventions = IMPORTERS[path.suffix.lower()](path, Path(scratch), with_materials)
            mesh, has_materials = join_new_objects(source, earlier, conventions, with_materials)
            textures = _secure_textures(mesh, path)
        vertices, faces = meshes.triangles(mesh)
        check_triangles(path, len(faces))
        if not np.isfinite(vertices).all() or not face_areas(vertices, faces).any():
            raise ValueError("its coordinates are not finite, or its faces have no area")
    except (RuntimeError, ValueError, LookupError, TypeError, OSError, struct.error) as error:
        reason = (str(error).strip().splitlines() or [repr(error)])[0].removeprefix("Error: ").rstrip(".")
        raise UserError(f"{path} cannot be read as a model: {reason}. Export it again.") from None
    finally:
        bpy.data.batch_remove(_scene_blocks() - earlier)
    vertices, unit = used_vertices(vertices, faces), conventions.metres_per_unit
    # Converters often copy millimetres into formats that promise metres.
    if unit is None or unit * np.ptp(vertices, axis=0).max() >= _MAX_SENSIBLE_METRES:
        unit = guess_metres_per_unit(vertices)
    up = conventions.up if conventions.up_is_stated else guess_up(vertices, conventions.up)
    files = tuple(dict.fromkeys([path, *conventions.files, *textures]))
    return Loaded(mesh, source.metres_per_unit or unit, source.up or up, has_materials, files)


def _scene_blocks() -> set[Any]:
    """What an importer adds besides meshes, materials and pictures."""
    data = bpy.data
    return {*data.objects, *data.collections, *data.scenes, *data.libraries, *data.texts}


def _secure_textures(mesh: Any, owner: Path) -> list[Path]:
    """Find and open every picture now, as Cycles would silently draw a missing one in pink."""
    images = images_of(mesh.materials)
    on_disk = {
        image: os.path.normpath(bpy.path.abspath(image.filepath))
        for image in images
        if not image.packed_file and image.source == "FILE"
    }
    files = require(on_disk.values(), owner)
    for image, reference in on_disk.items():
        image.filepath = str(files[reference].absolute())
        if files[reference].suffix.lower() in PICTURE_SUFFIXES:
            check_picture_header(files[reference])
    for image in images:
        if not image.size[0]:
            raise UserError(
                f"{owner}: the texture {image.filepath or image.name} is damaged, or is not an image."
            )
        check_texture_size(f"{owner}: the texture {image.name}", tuple(image.size))
    if is_see_through(mesh):
        use_grey_alpha_maps(mesh)
    return list(files.values())
