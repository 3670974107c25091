"""The HDRI, the backdrop and the sun."""

from functools import cache
from pathlib import Path
from typing import Any

import blenderproc as bproc
import bpy
import cv2
import numpy as np
from mathutils import Vector

from assets.blender import nodes
from assets.blender.build import build_image
from assets.blender.materials import thumbnail
from assets.model import Floats
from assets.sources import ProceduralSurface
from blender_gen.plan import Lighting
from cocoset.errors import UserError
from cocoset.images import Picture, read_picture

# An HDRI's hot spots would be fireflies at a few samples. They are capped, and the sun stands in for them.
_CAP_OVER_MEAN = 12
_HALF_WHITE = 0.7


class World:
    def __init__(self) -> None:
        self._sun = bproc.types.Light("SUN", "sun")
        settings = bpy.context.scene.world.cycles
        settings.sampling_method, settings.sample_map_resolution = "MANUAL", 128

    def show(self, lighting: Lighting, size: tuple[int, int]) -> None:
        self._sun.set_energy(float(lighting.sun.max()))
        self._sun.set_color(lighting.sun / max(lighting.sun.max(), 1e-9))
        self._sun.set_rotation_euler(Vector(lighting.sun_direction).to_track_quat("Z", "Y").to_euler())
        self._sun.blender_obj.data.angle = lighting.sun_angle

        # BlenderProc's set_world_background_hdr_img adds nodes at every call, and cannot white-balance.
        tree = bpy.context.scene.world.node_tree
        tree.nodes.clear()
        path = hdri_file(lighting.hdri)
        mean, cap = measure_hdri(path)
        sky = nodes.add(tree, "TexEnvironment", image=bpy.data.images.load(str(path), check_existing=True))
        # A Mapping node would work out its matrix again for every ray.
        sky.texture_mapping.rotation = (0, 0, lighting.hdri_turn)
        colour = sky.outputs[0]
        colour = nodes.add(tree, "VectorMath", {0: colour, 1: (cap,) * 3}, operation="MINIMUM").outputs[0]
        colour = nodes.add(
            tree, "VectorMath", {0: colour, 1: lighting.ambient / mean}, operation="MULTIPLY"
        ).outputs[0]
        if lighting.backdrop:
            image = build_image(_backdrop(lighting.backdrop, size), "backdrop")
            window = nodes.add(tree, "TexCoord").outputs["Window"]
            seen = nodes.add(tree, "TexImage", {0: window}, image=image, extension="EXTEND").outputs[0]
        else:
            # Seen directly, it rolls off towards white: a sky many times brighter would make outlines jagged.
            divisor = nodes.add(
                tree, "VectorMath", {0: colour, 1: (_HALF_WHITE,) * 3}, operation="ADD"
            ).outputs[0]
            seen = nodes.add(tree, "VectorMath", {0: colour, 1: divisor}, operation="DIVIDE").outputs[0]
        light, background = (nodes.add(tree, "Background", {0: each}).outputs[0] for each in (colour, seen))
        by_camera = nodes.add(tree, "LightPath").outputs["Is Camera Ray"]
        nodes.add(
            tree,
            "OutputWorld",
            {0: nodes.add(tree, "MixShader", {0: by_camera, 1: light, 2: background}).outputs[0]},
        )


def hdri_file(hdri: Path | str) -> Path:
    if isinstance(hdri, Path):
        return hdri
    return Path(bpy.utils.system_resource("DATAFILES"), "studiolights", "world", f"{hdri}.exr")


@cache
def measure_hdri(path: Path) -> tuple[Floats, float]:
    """Its mean RGB once capped, counting the upper half most as it does the lighting, and that cap."""
    image: Any = bpy.data.images.load(str(path))
    try:
        pixels = np.nan_to_num(thumbnail(image, 512, 256)[..., :3].astype(float), posinf=0)
    except RuntimeError:
        raise UserError(f"{path} is damaged, or is not an HDRI.") from None
    finally:
        bpy.data.images.remove(image)
    elevation = np.linspace(-np.pi / 2, np.pi / 2, len(pixels))
    weights = np.cos(elevation) * (1.2 + np.sin(elevation))
    mean, cap = np.zeros(3), np.inf
    for _ in range(4):
        cap = _CAP_OVER_MEAN * mean.mean() or np.inf
        mean = np.average(np.minimum(pixels, cap).mean(axis=1), axis=0, weights=weights)
    if mean.min() <= 0:
        raise UserError(f"{path} gives no light in at least one of red, green and blue.")
    return mean, float(cap)


def _backdrop(source: Path | ProceduralSurface, size: tuple[int, int]) -> Picture:
    """Its middle, cut to the picture's shape."""
    picture = read_picture(source) if isinstance(source, Path) else source.build().texture
    assert picture is not None
    height, width = picture.shape[:2]
    cut_width, cut_height = (max(1, round(side * min(width / size[0], height / size[1]))) for side in size)
    left, top = (width - cut_width) // 2, (height - cut_height) // 2
    middle = picture[top : top + cut_height, left : left + cut_width]
    return (
        np.asarray(cv2.resize(middle, size, interpolation=cv2.INTER_AREA), np.uint8)
        if cut_width > size[0]
        else middle
    )
