"""One function per file format, each putting a file's objects into the scene.

They call Blender's importers directly: BlenderProc's loader hides their options, and rewrites PLY colours.
"""

import codecs
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import bpy
from mathutils import Matrix

from assets.blender.build import build_mesh
from assets.formats import gltf, ply, usd, wavefront
from assets.limits import check_triangles
from assets.units import Axis

_Z_UP_TO_Y_UP = Matrix(((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))
_KEEP_AXES = {"forward_axis": "Y", "up_axis": "Z"}


@dataclass(frozen=True)
class Conventions:
    """What a file says about itself."""

    up: Axis
    up_is_stated: bool = False
    metres_per_unit: float | None = None
    to_file: Matrix = field(default_factory=Matrix)
    """Undoes the importer's change of axes and unit."""
    files: list[Path] = field(default_factory=list)
    """Others that it is made of, besides the pictures that Blender opens."""
    keeps_materials: bool = True
    colours_bypass_materials: bool = False
    """Whether its materials know nothing of its vertex colours, which should show all the same."""


def _obj(path: Path, scratch: Path, with_materials: bool) -> Conventions:
    clean, libraries = wavefront.restate(path, scratch, with_materials)
    bpy.ops.wm.obj_import(filepath=str(clean), use_split_groups=True, validate_meshes=True, **_KEEP_AXES)
    return Conventions("y", files=libraries, keeps_materials=bool(libraries), colours_bypass_materials=True)


def _ply(path: Path, scratch: Path, with_materials: bool) -> Conventions:
    file = ply.open_ply(path, with_materials)
    if file.beyond_blender:
        mesh = build_mesh(ply.read_model(file), path.stem)
        # It drops doubled faces, which would shadow each other.
        mesh.validate()
        bpy.context.collection.objects.link(bpy.data.objects.new("model", mesh))
    else:
        (scratch / "model.ply").write_bytes(file.content)
        bpy.ops.wm.ply_import(filepath=str(scratch / "model.ply"), **_KEEP_AXES)
    return Conventions("z", files=file.textures)


def _stl(path: Path, scratch: Path, _: bool) -> Conventions:
    content = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    stated = int.from_bytes(content[80:84], "little")
    if len(content) >= 84 + 50 * stated:
        check_triangles(path, stated)
        content = content[: 84 + 50 * stated]
    elif b"endsolid" not in content[-1000:].lower():
        raise ValueError("it is cut short")
    else:
        content = content.lower()
    (scratch / "model.stl").write_bytes(content)
    bpy.ops.wm.stl_import(filepath=str(scratch / "model.stl"), use_mesh_validate=True, **_KEEP_AXES)
    return Conventions("z")


def _gltf(path: Path, scratch: Path, with_materials: bool) -> Conventions:
    clean, buffers = gltf.restate(path, scratch, with_materials)
    bpy.ops.import_scene.gltf(filepath=str(clean), merge_vertices=True, disable_bone_shape=True)
    return Conventions("y", True, 1.0, _Z_UP_TO_Y_UP, buffers)


def _fbx(path: Path, _scratch: Path, _: bool) -> Conventions:
    from io_scene_fbx import parse_fbx

    axes = {"use_manual_orientation": True, "axis_forward": "Y", "axis_up": "Z"}
    bpy.ops.import_scene.fbx(filepath=str(path), use_anim=False, use_image_search=False, **axes)
    settings = {
        setting.props[0]: setting.props[-1]
        for section in parse_fbx.parse(str(path))[0].elems
        if section.id == b"GlobalSettings"
        for table in section.elems
        for setting in table.elems
    }
    unit = settings.get(b"UnitScaleFactor", 1.0) / 100
    axes_up: tuple[Axis, ...] = ("x", "y", "z") if settings.get(b"UpAxisSign", 1) > 0 else ("-x", "-y", "-z")
    return Conventions(axes_up[settings.get(b"UpAxis", 1)], True, unit, Matrix.Scale(1 / unit, 4))


def _usd(path: Path, _scratch: Path, _: bool) -> Conventions:
    unit, up, layers = usd.read_conventions(path)
    skipped = dict.fromkeys(("import_cameras", "import_lights", "import_volumes", "import_proxy"), False)
    bpy.ops.wm.usd_import(
        filepath=str(path), set_frame_range=False, create_world_material=False, import_subdiv=True, **skipped
    )
    # Every archive is unpacked to one folder, and Blender would take another's tex.png for this one's.
    for image in bpy.data.images:
        if image.packed_file and "usd_textures_tmp" in image.filepath:
            image.filepath_raw = f"//{image.name}"
    return Conventions(up, True, unit, _Z_UP_TO_Y_UP if up == "y" else Matrix(), layers)


def _blend(path: Path, _scratch: Path, _: bool) -> Conventions:
    # Appending runs no text block, but drivers are Python too.
    bpy.context.preferences.filepaths.use_scripts_auto_execute = False
    with bpy.data.libraries.load(str(path)) as (stored, appended):
        appended.scenes = stored.scenes
        appended.objects = [] if stored.scenes else stored.objects
    unit = 1.0
    if appended.scenes:
        scene = max(appended.scenes, key=lambda scene: len(scene.objects))
        unit = scene.unit_settings.scale_length
        appended.objects = list(_rendered_objects(scene.collection))
    for thing in dict.fromkeys(appended.objects):
        bpy.context.collection.objects.link(thing)
    return Conventions("z", True, unit)


def _rendered_objects(collection: bpy.types.Collection) -> list[bpy.types.Object]:
    children = (child for child in collection.children if not child.hide_render)
    return [*collection.objects, *(thing for child in children for thing in _rendered_objects(child))]


IMPORTERS: dict[str, Callable[[Path, Path, bool], Conventions]] = {
    ".obj": _obj,
    ".ply": _ply,
    ".stl": _stl,
    ".fbx": _fbx,
    ".blend": _blend,
    **dict.fromkeys((".gltf", ".glb"), _gltf),
    **dict.fromkeys((".usd", ".usda", ".usdc", ".usdz"), _usd),
}
