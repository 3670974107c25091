"""The scene as a .blend file that needs no other."""

from pathlib import Path

import bpy

from assets.blender import meshes
from cocoset.files import atomic


def save_scene(path: Path) -> None:
    """This drops the library's spare meshes and resets the output, so the process renders nothing after."""
    for block in (*bpy.data.meshes, *bpy.data.materials):
        block.use_fake_user = False
    meshes.purge()
    bpy.ops.file.pack_all()
    scene = bpy.context.scene
    scene.frame_start = scene.frame_end = scene.frame_current
    # Plain sRGB, as the renderer develops its pictures.
    scene.view_settings.view_transform, scene.view_settings.look = "Standard", "None"
    scene.render.dither_intensity, scene.render.threads_mode = 0, "AUTO"
    output = scene.render.image_settings
    output.file_format, output.color_mode, output.color_depth = "PNG", "RGB", "8"
    scene.render.filepath = f"//{path.stem}"
    with atomic(path) as partial:
        bpy.ops.wm.save_as_mainfile(filepath=str(partial), copy=True, compress=True, relative_remap=False)
