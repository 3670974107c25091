"""Blender meshes and materials from plain models."""

import math
from typing import Any

import blenderproc as bproc
import bpy
import cv2
import numpy as np
from numpy.typing import NDArray

from assets.blender import meshes, nodes
from assets.colour import to_linear
from assets.model import SHARP_DEGREES, Material, Model


def build_mesh(model: Model, name: str) -> Any:
    """One `bpy` mesh."""
    starts = np.cumsum([0] + [len(part.vertices) for part in model])
    vertices = np.concatenate([part.vertices for part in model])
    faces = np.concatenate([part.faces + start for part, start in zip(model, starts, strict=False)])
    # foreach_set copies whole arrays, where BlenderProc's mesh builder loops in Python.
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(vertices))
    mesh.loops.add(faces.size)
    mesh.polygons.add(len(faces))
    mesh.vertices.foreach_set("co", vertices.astype(np.float32).ravel())
    mesh.loops.foreach_set("vertex_index", faces.astype(np.int32).ravel())
    mesh.polygons.foreach_set("loop_start", np.arange(0, faces.size, 3, dtype=np.int32))
    owners = np.repeat(np.arange(len(model)), [len(part.faces) for part in model])
    distinct = list(dict.fromkeys(part.material for part in model))
    slots = np.array([distinct.index(part.material) for part in model], np.int32)
    names = list(dict.fromkeys(part.name or name for part in model))
    mesh.polygons.foreach_set("material_index", slots[owners])
    meshes.number_parts(mesh, np.array([names.index(part.name or name) for part in model])[owners])
    meshes.name_parts(mesh, names)
    if any(part.uv is not None for part in model):
        uv = [np.zeros((len(part.faces), 3, 2)) if part.uv is None else part.uv for part in model]
        mesh.uv_layers.new().uv.foreach_set("vector", np.concatenate(uv).astype(np.float32).ravel())
    if any(part.colours is not None for part in model):
        rgba = np.ones((len(vertices), 4), np.float32)
        for part, start in zip(model, starts, strict=False):
            if part.colours is not None:
                rgba[start : start + len(part.vertices), :3] = to_linear(part.colours)
        mesh.color_attributes.new("Color", "FLOAT_COLOR", "POINT").data.foreach_set("color", rgba.ravel())
    mesh.update(calc_edges=True)
    shade_smooth(mesh)
    for material in distinct:
        coloured = any(part.colours is not None for part in model if part.material is material)
        mesh.materials.append(build_material(material, name, coloured))
    return mesh


def shade_smooth(mesh: Any) -> None:
    mesh.shade_smooth()
    mesh.set_sharp_from_angle(angle=math.radians(SHARP_DEGREES))


def build_material(material: Material, name: str, vertex_colours: bool = False) -> Any:
    built = bproc.material.create(name)
    built.set_principled_shader_value("Base Color", [*to_linear(material.colour), 1.0])
    built.set_principled_shader_value("Roughness", material.roughness)
    built.set_principled_shader_value("Metallic", float(material.metallic))
    built.set_principled_shader_value("Transmission Weight", float(material.glass))
    tree = built.blender_obj.node_tree
    shader = built.get_the_one_node_with_type("BsdfPrincipled")
    # Multiple scattering costs table look-ups at every hit and shows only on very rough metal.
    shader.distribution = "GGX"
    base = shader.inputs["Base Color"]
    if material.texture is not None:
        texture = nodes.add(tree, "TexImage", image=build_image(material.texture, name))
        tree.links.new(texture.outputs["Color"], base)
    elif vertex_colours:
        tree.links.new(nodes.add(tree, "VertexColor", layer_name="Color").outputs["Color"], base)
    if material.recolour:
        nodes.recolour(tree, base)
    if material.emission:
        nodes.feed(tree, nodes.source(base), shader.inputs["Emission Color"])
        shader.inputs["Emission Strength"].default_value = material.emission
    return built.blender_obj


def build_image(picture: NDArray[np.uint8], name: str) -> Any:
    """Packed, since Blender regenerates an unsaved image as black whenever it frees the pixels."""
    height, width = picture.shape[:2]
    image = bpy.data.images.new(name, width, height)
    _, encoded = cv2.imencode(".bmp", picture[..., ::-1])
    image.pack(data=encoded.tobytes(), data_len=len(encoded))
    image.source = "FILE"
    return image
