"""A worker's meshes and materials: loaded when first asked for, and dropped when memory is short."""

from collections import OrderedDict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from assets.blender import materials, meshes
from assets.blender.build import build_material
from assets.blender.loading import load_asset
from assets.shape import Shape, measure_shape
from assets.sources import Asset, Distractor, ModelFile, Surface, TextureSet
from cocoset.errors import UserError

_BUILT_IN_BUDGET_BYTES = 250 * 2**20
_FILES_BUDGET_BYTES = 1000 * 2**20
_MAX_RENDERED_TEXTURE_SIDE = 4096
_BYTES_PER_TRIANGLE = 200
_BYTES_PER_MATERIAL = 100_000


@dataclass(frozen=True)
class Details:
    """What loading a model showed."""

    shape: Shape
    triangles: int
    textures: tuple[tuple[str, int, int], ...]
    """Name, width and height."""
    files: tuple[Path, ...]
    see_through: bool


class Library:
    def __init__(self) -> None:
        self._blocks: OrderedDict[Asset | Surface, tuple[Any, int]] = OrderedDict()
        self._details: dict[Asset, Details] = {}

    def details(self, asset: Asset) -> Details:
        if asset not in self._details:
            self.mesh(asset)
        return self._details[asset]

    def shape(self, asset: Asset) -> Shape:
        return self.details(asset).shape

    def mesh(self, asset: Asset) -> Any:
        if asset not in self._blocks:
            mesh, self._details[asset] = _load(asset)
            self._keep(asset, mesh, mesh.materials, self._details[asset].triangles)
        return self._used(asset)

    def material(self, surface: Surface) -> Any:
        if surface not in self._blocks:
            if isinstance(surface, TextureSet):
                material = materials.texture_set_material(surface)
            else:
                material = build_material(replace(surface.build(), recolour=True), surface.kind)
            self._keep(surface, material, [material], 0)
        return self._used(surface)

    def trim(self) -> None:
        """Drop the things used longest ago until the rest fit the budget. Those in the scene stay."""
        for from_files, budget in ((False, _BUILT_IN_BUDGET_BYTES), (True, _FILES_BUDGET_BYTES)):
            kept = [(key, *entry) for key, entry in self._blocks.items() if _is_file(key) == from_files]
            excess = sum(size for _, _, size in kept) - budget
            for key, block, size in kept:
                if excess > 0 and block.users == 1:
                    block.use_fake_user = False
                    del self._blocks[key]
                    excess -= size
                    # A long run draws new variants without end.
                    if isinstance(key, Asset) and isinstance(key.source, Distractor):
                        del self._details[key]
        meshes.purge()

    def _keep(self, key: Asset | Surface, block: Any, used_materials: Any, triangles: int) -> None:
        block.use_fake_user = True
        size = triangles * _BYTES_PER_TRIANGLE + len(used_materials) * _BYTES_PER_MATERIAL
        for image in materials.images_of(used_materials):
            size += _hold_decoded(image) if _is_file(key) else image.packed_file.size
        self._blocks[key] = block, size

    def _used(self, key: Asset | Surface) -> Any:
        self._blocks.move_to_end(key)
        return self._blocks[key][0]


def _is_file(key: Asset | Surface) -> bool:
    return isinstance(key.source, ModelFile) if isinstance(key, Asset) else isinstance(key, TextureSet)


def _hold_decoded(image: Any) -> int:
    """Cycles decodes a file at every render, but only copies a packed picture. Returns the bytes held."""
    if image.source != "FILE":
        return 0
    if not image.packed_file:
        image.pack()
    width, height = image.size
    if (shrink := max(width, height) / _MAX_RENDERED_TEXTURE_SIDE) > 1:
        image.scale(max(1, round(width / shrink)), max(1, round(height / shrink)))
    return int(image.packed_file.size + image.size[0] * image.size[1] * (16 if image.is_float else 4))


def _load(asset: Asset) -> tuple[Any, Details]:
    loaded, is_drawn = load_asset(asset), isinstance(asset.source, Distractor)
    mesh, parts = loaded.mesh, meshes.part_names(loaded.mesh)
    if asset.absent_parts:
        if not set(asset.absent_parts) < set(parts):
            wanted = ", ".join(asset.absent_parts)
            raise UserError(f"optional_parts: {wanted} must be some, and not all, of: {', '.join(parts)}.")
        meshes.remove_parts(mesh, asset.absent_parts)
    vertices, faces = meshes.triangles(mesh)
    painted = asset.repaint == "all" or not loaded.has_materials
    colours = vertices[:0] if painted or is_drawn else materials.sample_colours(mesh)
    shape = measure_shape(vertices, faces, loaded.metres_per_unit, loaded.up, colours, parts)
    if painted:
        _repaint(mesh, set(mesh.materials))
    elif asset.repaint == "main":
        _repaint(mesh, {mesh.materials[meshes.largest_slot(mesh)]})
    elif not is_drawn:
        materials.vary_per_copy(mesh)
    if asset.worn:
        materials.add_wear(mesh, shape.longest)
    if asset.label_parts:
        meshes.index_materials_by_part(mesh)
    for material in mesh.materials:
        # Sampled as lights, glowing triangles would take half of the few light samples from the real ones.
        material.cycles.emission_sampling = "NONE"
    images = materials.images_of(mesh.materials) if loaded.files else []
    textures = dict.fromkeys(
        (Path(image.filepath).name or image.name, image.size[0], image.size[1]) for image in images
    )
    return mesh, Details(shape, len(faces), tuple(textures), loaded.files, materials.is_see_through(mesh))


def _repaint(mesh: Any, replaced: set[Any]) -> None:
    paint = materials.paint_material()
    for slot, material in enumerate(mesh.materials):
        if material in replaced:
            mesh.materials[slot] = paint
