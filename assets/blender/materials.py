"""Reading imported materials, and making them vary from copy to copy."""

from collections.abc import Iterable, Iterator
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from assets.blender import meshes, nodes
from assets.blender.build import build_material
from assets.colour import to_srgb
from assets.model import Floats, Material
from assets.shape import face_areas
from assets.sources import TextureSet

_COLOUR_SAMPLES = 32
_THUMBNAIL = 64
_DIRT = (0.045, 0.03, 0.018, 1.0)
_SCUFF = (0.5, 0.5, 0.48, 1.0)


def images_of(materials: Iterable[Any]) -> list[Any]:
    found = (getattr(node, "image", None) for material in materials for node in _nodes(material.node_tree))
    return list(dict.fromkeys(filter(None, found)))


def thumbnail(image: Any, width: int, height: int) -> NDArray[np.float32]:
    """A picture's values at another size, bottom row first."""
    small = image.copy()
    small.scale(width, height)
    pixels = np.empty((height, width, small.channels), np.float32)
    small.pixels.foreach_get(pixels.ravel())
    bpy.data.images.remove(small)
    return pixels


def is_see_through(mesh: Any) -> bool:
    """Whether a texture may cut holes in it."""
    return any(
        node.type == "BSDF_TRANSPARENT" or (node.type == "BSDF_PRINCIPLED" and node.inputs["Alpha"].is_linked)
        for material in mesh.materials
        for node in _nodes(material.node_tree)
    )


def rename_layer(mesh: Any, layer: Any, name: str) -> None:
    """Rename a UV or colour layer, in the shaders that ask for it too."""
    for node in (node for material in mesh.materials if material for node in _nodes(material.node_tree)):
        for reference in ("uv_map", "layer_name", "attribute_name"):
            if getattr(node, reference, None) == layer.name:
                setattr(node, reference, name)
    layer.name = name


def use_grey_alpha_maps(mesh: Any) -> None:
    """Importers wire an opacity map's alpha channel, even where it has none and its grey is meant."""
    for tree, shader in _shaders(mesh):
        for link in shader.inputs["Alpha"].links:
            texture = link.from_node
            opaque = getattr(texture, "image", None) and texture.image.depth in (8, 24)
            if opaque and texture.image != getattr(_colour_source(shader), "image", None):
                tree.links.new(texture.outputs["Color"], shader.inputs["Alpha"])


def vary_per_copy(mesh: Any) -> None:
    """Let each object's `color` shift the colour and, by its alpha, scale the roughness."""
    for tree, shader in _shaders(mesh):
        nodes.recolour(tree, shader.inputs["Base Color"])
        roughness = shader.inputs["Roughness"]
        factors = {0: nodes.source(roughness), 1: nodes.add(tree, "ObjectInfo").outputs["Alpha"]}
        tree.links.new(nodes.add(tree, "Math", factors, operation="MULTIPLY").outputs[0], roughness)


def paint_material() -> Any:
    """Takes each object's `paint` (linear RGB) and `finish` (roughness, metalness, glass) properties."""
    material = build_material(Material(), "paint")
    tree = material.node_tree
    shader = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    tree.links.new(_property(tree, "paint")["Color"], shader.inputs["Base Color"])
    finish = nodes.add(tree, "SeparateXYZ", {0: _property(tree, "finish")["Vector"]}).outputs
    for value, name in zip(finish, ("Roughness", "Metallic", "Transmission Weight"), strict=True):
        tree.links.new(value, shader.inputs[name])
    return material


def add_wear(mesh: Any, size: float) -> None:
    """Patches of dirt and fine scuffs, as much as each object's `wear` property says: amount, then a seed."""
    for tree, shader in _shaders(mesh):
        wear = _property(tree, "wear")["Vector"]
        amount, seed, _ = nodes.add(tree, "SeparateXYZ", {0: wear}).outputs
        position = nodes.add(tree, "TexCoord").outputs["Object"]
        for colour, frequency, stretch, most in ((_SCUFF, 14, (1, 9, 1), 0.5), (_DIRT, 6, (1, 1, 1), 0.9)):
            point = nodes.add(tree, "Mapping", {"Vector": position, "Location": seed, "Scale": stretch})
            grain = {"Vector": point.outputs[0], "Scale": frequency / size, "Detail": 4.0, "Roughness": 0.7}
            noise = nodes.add(tree, "TexNoise", grain).outputs["Fac"]
            level = nodes.add(tree, "Math", {0: amount, 1: 0.3, 2: noise}, operation="MULTIPLY_ADD").outputs[
                0
            ]
            cover = nodes.add(tree, "MapRange", {0: level, 1: 0.76, 2: 0.9, 3: 0.0, 4: most}).outputs[0]
            for name, worn in (("Base Color", colour), ("Roughness", (0.9, 0.9, 0.9, 1.0))):
                clean = nodes.source(shader.inputs[name])
                clean = (clean,) * 4 if isinstance(clean, float) else clean
                mixed = nodes.add(tree, "MixRGB", {0: cover, 1: clean, 2: worn})
                tree.links.new(mixed.outputs[0], shader.inputs[name])


def texture_set_material(textures: TextureSet) -> Any:
    material = build_material(Material(), textures.colour.stem)
    tree = material.node_tree
    shader = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    maps = {"Roughness": textures.roughness, "Metallic": textures.metalness, "Normal": textures.normal}
    for name, path in {"Base Color": textures.colour, **maps}.items():
        if path:
            image = bpy.data.images.load(str(path))
            image.colorspace_settings.is_data = name in maps
            value = nodes.add(tree, "TexImage", image=image).outputs["Color"]
            if name == "Normal":
                value = nodes.add(tree, "NormalMap", {"Color": value}).outputs[0]
            tree.links.new(value, shader.inputs[name])
    return material


def sample_colours(mesh: Any) -> Floats:
    """sRGB at points spread over the surface by area."""
    areas = np.cumsum(face_areas(*meshes.triangles(mesh)))
    chosen = np.searchsorted(areas, (np.arange(_COLOUR_SAMPLES) + 0.5) / _COLOUR_SAMPLES * areas[-1])
    thumbnails: dict[Any, NDArray[np.float32]] = {}
    colours: list[Any] = []
    for triangle in (mesh.loop_triangles[number] for number in chosen):
        material = mesh.materials[min(triangle.material_index, len(mesh.materials) - 1)]
        shader = next((node for node in _nodes(material.node_tree) if node.type == "BSDF_PRINCIPLED"), None)
        source: Any = shader and _colour_source(shader)
        if getattr(source, "image", None) and mesh.uv_layers:
            if source.image not in thumbnails:
                thumbnails[source.image] = thumbnail(source.image, _THUMBNAIL, _THUMBNAIL)
            uv = np.mean([mesh.uv_layers[0].uv[corner].vector for corner in triangle.loops], axis=0)
            column, row = np.floor(uv * _THUMBNAIL).astype(int) % _THUMBNAIL
            colours.append(thumbnails[source.image][row, column, :3])
        elif source and mesh.color_attributes:
            layer = mesh.color_attributes[0]
            element = triangle.vertices[0] if layer.domain == "POINT" else triangle.loops[0]
            colours.append(to_srgb(layer.data[element].color[:3]))
        else:
            colours.append(
                to_srgb((shader.inputs["Base Color"].default_value if shader else material.diffuse_color)[:3])
            )
    return np.clip(np.array(colours, float), 0, 1)


def _colour_source(shader: Any) -> Any:
    """The texture or else the vertex colours that its base colour comes from, if any."""
    upstream, found = [shader.inputs["Base Color"]], []
    while upstream:
        for link in upstream.pop().links:
            found.append(link.from_node)
            upstream += link.from_node.inputs
    kinds = ("TEX_IMAGE", "VERTEX_COLOR")
    return next((node for kind in kinds for node in found if node.type == kind), None)


def _property(tree: Any, name: str) -> Any:
    return nodes.add(tree, "Attribute", attribute_type="OBJECT", attribute_name=name).outputs


def _shaders(mesh: Any) -> list[tuple[Any, Any]]:
    found = (node for material in mesh.materials for node in _nodes(material.node_tree))
    return [(node.id_data, node) for node in dict.fromkeys(found) if node.type == "BSDF_PRINCIPLED"]


def _nodes(tree: Any) -> Iterator[Any]:
    for node in tree.nodes if tree else ():
        yield node
        if node.type == "GROUP":
            yield from _nodes(node.node_tree)
