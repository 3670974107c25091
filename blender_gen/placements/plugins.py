"""Placements from a user's own file."""

from collections.abc import Sequence

import numpy as np

from assets.model import Floats
from blender_gen.placements import PLACEMENTS, Placement
from blender_gen.placements.layout import Brief, Layout
from blender_gen.plan import Camera, Placed, Slab
from cocoset.errors import UserError
from cocoset.plugins import Plugin, added, blaming, offer


def placement(place: Placement) -> Placement:
    """Adds a function from an `rng` and a `Brief` to a `Layout` as a placement of the same name."""

    def checked(rng: np.random.Generator, brief: Brief) -> Layout:
        with blaming(place.__code__):
            layout = place(rng, brief)
            if not isinstance(layout, Layout) or not isinstance(layout.camera, Camera):
                raise UserError(f"{place.__name__} must return Layout(camera, objects), not {layout!r:.60}.")
            if not _is_list_of(Placed, layout.objects) or not _is_list_of(Slab, layout.slabs):
                raise UserError("a Layout takes a list from `actor.at`, and one from `brief.builder`.")
            if not all(map(_is_rigid, [layout.camera.pose, *(thing.pose for thing in layout.objects)])):
                raise UserError("a pose must be a 3×3 rotation, with no scale or mirror, and a finite place.")
        return layout

    return offer(place, "placement", checked)


def placements(plugins: Sequence[Plugin]) -> dict[str, Placement]:
    """The built-in ones, then those that the plugins add."""
    return PLACEMENTS | added(plugins, "placement", PLACEMENTS)


def _is_list_of(kind: type, items: object) -> bool:
    return isinstance(items, list) and all(isinstance(item, kind) for item in items)


def _is_rigid(pose: Floats) -> bool:
    """The labels promise rigid poses."""
    rotation = pose[:3, :3]
    orthonormal = np.isfinite(pose).all() and np.allclose(rotation @ rotation.T, np.eye(3), atol=1e-4)
    return bool(orthonormal and np.linalg.det(rotation) > 0)
