"""Any model file as one mesh, in the file's own coordinates."""

import os
import struct
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from assets.blender import meshes
from assets.blender.build import build_material, shade_smooth
from assets.blender.importers import IMPORTERS, Conventions
from assets.blender.materials import images_of, is_see_through, rename_layer, use_grey_alpha_maps
from assets.finding import check_texture_size, require
from assets.limits import MAX_FILE_BYTES, check_triangles
from assets.model import Material
from assets.shape import face_areas, used_vertices
from assets.sources import ModelFile
from assets.units import Axis, guess_metres_per_unit, guess_up
from cocoset.errors import UserError

_MAX_SENSIBLE_METRES = 20


@dataclass(frozen=True)
class Loaded:
    mesh: Any
    metres_per_unit: float = 1.0
    up: Axis = "z"
    has_materials: bool = True
    files: tuple[Path, ...] = ()


def load_model_file(source: ModelFile, with_materials: bool = True) -> Loaded:
    """`with_materials` may be off for a model that will be painted, whose textures then need not exist."""
    path = source.path
    earlier = {
        *bpy.data.objects,
        *bpy.data.collections,
        *bpy.data.scenes,
        *bpy.data.libraries,
        *bpy.data.texts,
    }
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UserError(f"{path} is over the limit of {MAX_FILE_BYTES >> 30} GB. Decimate it.")
        with tempfile.TemporaryDirectory(prefix="cluttergen-") as scratch:
            conventions = IMPORTERS[path.suffix.lower()](path, Path(scratch), with_materials)
            mesh, has_materials = _joined(source, earlier, conventions, with_materials)
            textures = _secure_textures(mesh, path)
        vertices, faces = meshes.triangles(mesh)
        check_triangles(path, len(faces))
        if not np.isfinite(vertices).all() or not face_areas(vertices, faces).any():
            raise ValueError("its coordinates are not finite, or its faces have no area")
    except (RuntimeError, ValueError, LookupError, TypeError, OSError, struct.error) as error:
        reason = (str(error).strip().splitlines() or [repr(error)])[0].removeprefix("Error: ").rstrip(".")
        raise UserError(f"{path} cannot be read as a model: {reason}. Export it again.") from None
    finally:
        now = {
            *bpy.data.objects,
            *bpy.data.collections,
            *bpy.data.scenes,
            *bpy.data.libraries,
            *bpy.data.texts,
        }
        bpy.data.batch_remove(now - earlier)
    vertices, unit = used_vertices(vertices, faces), conventions.metres_per_unit
    # Converters often copy millimetres into formats that promise metres.
    if unit is None or unit * np.ptp(vertices, axis=0).max() >= _MAX_SENSIBLE_METRES:
        unit = guess_metres_per_unit(vertices)
    up = conventions.up if conventions.up_is_stated else guess_up(vertices, conventions.up)
    files = tuple(dict.fromkeys([path, *conventions.files, *textures]))
    return Loaded(mesh, source.metres_per_unit or unit, source.up or up, has_materials, files)


def _joined(
    source: ModelFile, earlier: set[Any], conventions: Conventions, with_materials: bool
) -> tuple[Any, bool]:
    pieces = _evaluated_pieces(earlier)
    names = sorted({name for name, _, _ in pieces})
    if unknown := set(source.ignored_parts) - set(names):
        raise UserError(f"{source.path} has no part '{unknown.pop()}'. Its parts are: {', '.join(names)}.")
    names = [name for name in names if name not in source.ignored_parts]
    if not names:
        raise ValueError("it holds no triangles")
    things, has_materials = [], False
    plain, by_vertex = (build_material(Material(), source.path.stem, coloured) for coloured in (False, True))
    for name, mesh, matrix in pieces:
        if name in names:
            _normalise(mesh, conventions.to_file @ matrix, names.index(name))
            if not (conventions.keeps_materials and with_materials) or not mesh.materials:
                mesh.materials.clear()
                mesh.materials.append(None)
            coloured = bool(mesh.color_attributes)
            has_materials |= coloured or any(mesh.materials)
            for slot, material in enumerate(mesh.materials):
                # An OBJ's vertex colours come with an MTL that knows nothing of them.
                if material is None or (
                    coloured and source.path.suffix.lower() == ".obj" and not images_of([material])
                ):
                    mesh.materials[slot] = by_vertex if coloured else plain
                else:
                    mesh.materials[slot] = material.original
            things.append(bpy.data.objects.new("piece", mesh))
            bpy.context.collection.objects.link(things[-1])
    if len(things) > 1:
        with bpy.context.temp_override(active_object=things[0], selected_editable_objects=things):
            bpy.ops.object.join()
    mesh = things[0].data
    meshes.name_parts(mesh, names)
    if mesh.color_attributes:
        mesh.color_attributes.default_color_name = "Color"
    return mesh, has_materials


def _evaluated_pieces(earlier: set[Any]) -> list[tuple[str, Any, Matrix]]:
    """Each visible mesh, with its modifiers, skin and instances applied."""
    for thing in set(bpy.data.objects) - earlier:
        thing.hide_viewport = thing.hide_render
        for modifier in thing.modifiers:
            modifier.show_viewport = modifier.show_render
            if modifier.type == "SUBSURF":
                modifier.levels = min(modifier.render_levels, 3)
    pieces = []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        thing = instance.object
        if (
            thing.type == "MESH"
            and thing.original not in earlier
            and instance.show_self
            and thing.data.polygons
        ):
            mesh = thing.data.copy()
            for slot, assigned in enumerate(thing.material_slots):
                mesh.materials[slot] = assigned.material and assigned.material.original
            pieces.append((thing.name, mesh, instance.matrix_world.copy()))
    return pieces


def _normalise(mesh: Any, matrix: Matrix, part: int) -> None:
    """Bake the transform, and name layers alike so that a join merges them."""
    normals = meshes.read(mesh.corner_normals, "vector", np.float32, 3) if mesh.has_custom_normals else None
    mesh.transform(matrix)
    if matrix.is_negative:
        mesh.flip_normals()
        if normals is not None:
            with bpy.context.temp_override(object=bpy.data.objects.new("flipped", mesh)):
                bpy.ops.mesh.customdata_custom_splitnormals_clear()
            shade_smooth(mesh)
    if normals is None and not meshes.read(mesh.polygons, "use_smooth", bool).any():
        shade_smooth(mesh)
    meshes.number_parts(mesh, np.full(len(mesh.polygons), part))
    renamed = [(layer, "UVMap") for layer in mesh.uv_layers if layer.active_render]
    renamed += [(layer, "Color") for layer in mesh.color_attributes[:1]]
    for layer, name in renamed:
        rename_layer(mesh, layer, name)


def _secure_textures(mesh: Any, owner: Path) -> list[Path]:
    """Find and open every picture now, as Cycles would silently draw a missing one in pink."""
    files = []
    for image in images_of(mesh.materials):
        if not image.packed_file and image.source != "GENERATED":
            if image.source == "TILED":
                image.filepath = bpy.path.abspath(image.filepath)
            else:
                files.append(require(os.path.normpath(bpy.path.abspath(image.filepath)), owner))
                image.filepath = str(files[-1])
        if not image.size[0]:
            raise UserError(
                f"{owner}: the texture {image.filepath or image.name} is damaged, or is not an image."
            )
        check_texture_size(f"{owner}: the texture {image.name}", tuple(image.size))
    if is_see_through(mesh):
        use_grey_alpha_maps(mesh)
    return files
