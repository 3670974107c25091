"""The objects that an importer made, as one mesh whose parts they are."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from assets.blender import meshes
from assets.blender.build import build_material, shade_smooth
from assets.blender.importers import Conventions
from assets.blender.materials import images_of, rename_layer
from assets.model import Material
from assets.sources import ModelFile
from cocoset.errors import UserError

_MAX_SUBDIVISION = 3


def join_new_objects(
    source: ModelFile, earlier: set[Any], conventions: Conventions, with_materials: bool
) -> tuple[Any, bool]:
    """The mesh, and whether the file gave it any materials or colours."""
    pieces = _evaluated_pieces(earlier)
    names = sorted({name for name, _, _ in pieces})
    if unknown := set(source.ignored_parts) - set(names):
        raise UserError(f"{source.path} has no part '{unknown.pop()}'. Its parts are: {', '.join(names)}.")
    names = [name for name in names if name not in source.ignored_parts]
    if not names:
        raise ValueError("it holds no triangles")
    things, has_materials = [], False
    plain, by_vertex = (build_material(Material(), source.path.stem, coloured) for coloured in (False, True))
    for name, mesh, matrix in (piece for piece in pieces if piece[0] in names):
        _bake(mesh, conventions.to_file @ matrix)
        _name_layers_alike(mesh)
        meshes.number_parts(mesh, np.full(len(mesh.polygons), names.index(name)))
        if not (conventions.keeps_materials and with_materials and mesh.materials):
            mesh.materials.clear()
            mesh.materials.append(None)
        coloured = bool(mesh.color_attributes)
        has_materials |= coloured or any(mesh.materials)
        for slot, material in enumerate(mesh.materials):
            if material is None or (
                coloured and conventions.colours_bypass_materials and not images_of([material])
            ):
                mesh.materials[slot] = by_vertex if coloured else plain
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
                modifier.levels = min(modifier.render_levels, _MAX_SUBDIVISION)
    pieces = []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        thing = instance.object
        is_new_mesh = thing.type == "MESH" and thing.original not in earlier
        if is_new_mesh and instance.show_self and thing.data.polygons:
            mesh = thing.data.copy()
            for slot, assigned in enumerate(thing.material_slots):
                mesh.materials[slot] = assigned.material and assigned.material.original
            pieces.append((thing.name, mesh, instance.matrix_world.copy()))
    return pieces


def _bake(mesh: Any, matrix: Matrix) -> None:
    """Apply the transform, and shade by angle unless the file's own shading holds."""
    mesh.transform(matrix)
    if matrix.is_negative:
        mesh.flip_normals()
        if mesh.has_custom_normals:
            with bpy.context.temp_override(object=bpy.data.objects.new("flipped", mesh)):
                bpy.ops.mesh.customdata_custom_splitnormals_clear()
            shade_smooth(mesh)
    if not mesh.has_custom_normals and not meshes.read(mesh.polygons, "use_smooth", bool).any():
        shade_smooth(mesh)


def _name_layers_alike(mesh: Any) -> None:
    """A join merges layers by name."""
    renamed = [(layer, "UVMap") for layer in mesh.uv_layers if layer.active_render]
    renamed += [(layer, "Color") for layer in mesh.color_attributes[:1]]
    for layer, name in renamed:
        rename_layer(mesh, layer, name)
