"""Reading and editing a Blender mesh as arrays."""

import json
from typing import Any

import bmesh
import bpy
import numpy as np
from numpy.typing import NDArray

from assets.model import Floats, Indices

_PART, _PART_NAMES = "cluttergen_part", "cluttergen_part_names"


def read(collection: Any, attribute: str, dtype: type, columns: int = 1) -> NDArray[Any]:
    values: NDArray[Any] = np.empty(len(collection) * columns, dtype)
    collection.foreach_get(attribute, values)
    return values.reshape(-1, columns) if columns > 1 else values


def triangles(mesh: Any) -> tuple[Floats, Indices]:
    vertices = read(mesh.attributes["position"].data, "vector", np.float32, 3)
    return vertices.astype(float), read(mesh.loop_triangles, "vertices", np.int32, 3).astype(np.int64)


def number_parts(mesh: Any, numbers: NDArray[Any]) -> None:
    """Note each face's part. Part numbers follow faces through joins and deletions."""
    mesh.attributes.new(_PART, "INT", "FACE").data.foreach_set("value", numbers.astype(np.int32))


def name_parts(mesh: Any, names: list[str]) -> None:
    mesh[_PART_NAMES] = json.dumps(names)


def part_names(mesh: Any) -> tuple[str, ...]:
    return tuple(json.loads(mesh[_PART_NAMES]))


def remove_parts(mesh: Any, names: tuple[str, ...]) -> None:
    doomed = {number for number, name in enumerate(part_names(mesh)) if name in names}
    editable = bmesh.new()
    editable.from_mesh(mesh)
    part = editable.faces.layers.int[_PART]
    bmesh.ops.delete(
        editable, geom=[face for face in editable.faces if face[part] in doomed], context="FACES"
    )
    editable.to_mesh(mesh)
    editable.free()


def index_materials_by_part(mesh: Any) -> None:
    """Give each part materials of its own, so that Cycles' material pass holds part numbers from 1."""
    pairs = np.stack([read(mesh.attributes[_PART].data, "value", np.int32), material_slots(mesh)], axis=1)
    distinct, slots = np.unique(pairs, axis=0, return_inverse=True)
    originals = list(mesh.materials)
    mesh.materials.clear()
    for part, slot in distinct:
        material = originals[slot].copy()
        material.pass_index = int(part) + 1
        mesh.materials.append(material)
    mesh.polygons.foreach_set("material_index", slots.astype(np.int32))


def material_slots(mesh: Any) -> NDArray[np.int32]:
    return np.minimum(read(mesh.polygons, "material_index", np.int32), max(len(mesh.materials) - 1, 0))


def largest_slot(mesh: Any) -> int:
    return int(np.bincount(material_slots(mesh), read(mesh.polygons, "area", np.float32)).argmax())


def purge() -> None:
    """Free whatever nothing uses. Things to keep have a fake user."""
    bpy.data.orphans_purge(do_recursive=True)
