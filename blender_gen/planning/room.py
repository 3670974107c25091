"""The table, floor and walls around resting objects."""

from dataclasses import dataclass

import numpy as np

from assets.model import Floats
from assets.sources import ProceduralSurface
from assets.surfaces import INDOOR, OUTDOOR
from assets.textures.palette import pick
from blender_gen.catalogue import Catalogue
from blender_gen.config import Surfaces
from blender_gen.plan import Slab
from blender_gen.planning.draws import angle, log_uniform, variant
from blender_gen.planning.looks import surface_look

_TYPICAL_OBJECT_METRES = 0.15


@dataclass(frozen=True)
class Builder:
    """Makes textured slabs, scaled so that the scene's targets look hand-sized against them."""

    rng: np.random.Generator
    index: int
    settings: Surfaces
    catalogue: Catalogue
    scene: str
    object_size: float

    def slab(
        self, low: Floats | list[float], high: Floats | list[float], kinds: tuple[str, ...] = ()
    ) -> Slab:
        """`kinds` narrows the built-in surfaces that it may have."""
        rng = self.rng
        surface = self.catalogue.textures.draw(rng, self.settings.builtin_weight) or ProceduralSurface(
            pick(rng, kinds or (OUTDOOR if self.scene == "outdoor" and rng.random() < 0.5 else INDOOR)),
            variant(rng, self.index, at_once=3, every=20),
        )
        tile = log_uniform(rng, (0.5, 1.6)) * self.object_size / _TYPICAL_OBJECT_METRES
        return Slab(np.array(low), np.array(high), surface, tile, angle(rng), surface_look(rng))

    def room(self, footprint: Floats, eye: Floats) -> list[Slab]:
        """A table with its top at 0 under `footprint` (points), the ground below, and indoors a corner."""
        rng, unit = self.rng, self.object_size
        low = footprint[:, :2].min(axis=0) - unit * rng.uniform(0.1, 2, 2)
        high = footprint[:, :2].max(axis=0) + unit * rng.uniform(0.1, 2, 2)
        floor, far = -unit * rng.uniform(2, 5), 40 * float(np.linalg.norm(eye) + np.abs([low, high]).max())
        slabs = [
            self.slab([*low, -0.2 * unit], [*high, 0]),
            self.slab([-far, -far, floor - unit], [far, far, floor]),
        ]
        if self.scene == "indoor" and rng.random() < 0.6:
            # No higher than the view needs, and no ceiling, so that the HDRI still lights the table.
            top, back = 1.2 * eye[2] + unit, high[1] + unit * rng.uniform(0, 4)
            slabs.append(self.slab([-far, back, floor], [far, back + unit, top]))
            if rng.random() < 0.5:
                side = max(high[0], eye[0]) + unit * rng.uniform(0.5, 4)
                slabs.append(self.slab([side, -far, floor], [side + unit, back, top]))
        return slabs
