"""Models with their materials reduced to a colour for each vertex."""

from typing import Any

import blenderproc as bproc
import bpy
import numpy as np

from assets.blender import meshes, nodes
from assets.blender.loading import load_asset
from assets.colour import to_srgb
from assets.model import Floats
from assets.sources import Asset
from blender_gen.bop.mesh import Mesh
from cocoset.files import digest


class Baker:
    def __init__(self) -> None:
        bproc.init()
        bpy.context.scene.cycles.samples = 1

    def coloured(self, asset: Asset) -> Mesh:
        loaded = load_asset(asset)
        mesh = Mesh(*meshes.triangles(loaded.mesh), _baked_colours(loaded.mesh), digest(loaded.files))
        meshes.purge()
        return mesh


def _baked_colours(mesh: Any) -> Floats:
    # Baked as diffuse colour, metal and glass would be black, so each material emits its base colour.
    for tree in (material.node_tree for material in mesh.materials if material.node_tree):
        for shader in (node for node in list(tree.nodes) if node.type == "BSDF_PRINCIPLED"):
            nodes.feed(tree, nodes.source(shader.inputs["Base Color"]), shader.inputs["Emission Color"])
            nodes.feed(tree, 1.0, shader.inputs["Emission Strength"])
    for material in mesh.materials:
        material.cycles.emission_sampling = "NONE"
    name = mesh.color_attributes.new("baked", "FLOAT_COLOR", "POINT").name
    mesh.color_attributes.active_color_name = name
    thing = bpy.data.objects.new("model", mesh)
    bpy.context.collection.objects.link(thing)
    bpy.context.view_layer.objects.active = thing
    thing.select_set(True)
    bpy.ops.object.bake(type="EMIT", target="VERTEX_COLORS")
    bpy.data.objects.remove(thing)
    return to_srgb(meshes.read(mesh.color_attributes[name].data, "color", np.float32, 4)[:, :3])
