"""What every placement is given, and what it returns."""

from dataclasses import dataclass, field

from blender_gen.config import GenerateConfig
from blender_gen.plan import Camera, Placed, Slab
from blender_gen.planning.casting import Cast
from blender_gen.planning.room import Builder


@dataclass(frozen=True)
class Brief:
    config: GenerateConfig
    cast: Cast
    camera: Camera
    """With its lens, and as yet no pose."""
    builder: Builder


@dataclass(frozen=True)
class Layout:
    camera: Camera
    objects: list[Placed]
    """Those of the cast that found room."""
    slabs: list[Slab] = field(default_factory=list)
    falling: bool = False
