"""A scene as plain data. The world is in metres with Z up; cameras follow OpenCV."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from assets.model import Colour, Floats
from assets.sources import Asset, ProceduralSurface, Surface
from distort.config import Scene


@dataclass(frozen=True)
class Look:
    """How one copy differs from the others of its model."""

    hue_turn: float = 0
    """In whole turns."""
    saturation: float = 1
    brightness: float = 1
    gloss: float = 1
    paint: Colour = (0.8, 0.8, 0.8)
    """With `finish`, for a model that has no materials or is repainted."""
    finish: tuple[float, float, float] = (0.5, 0, 0)
    """Roughness, metalness and glass."""
    wear: float = 0
    wear_seed: float = 0


@dataclass(frozen=True, eq=False)
class Placed:
    asset: Asset
    scale: float
    pose: Floats
    """Rigid 4×4: a point p of the model file lies at pose · (scale · p) in the world."""
    look: Look = Look()
    target: int | None = None
    """Its place in the catalogue's targets. None for a distractor."""
    next_pose: Floats | None = None
    """Where it is one frame later, if it moves."""


@dataclass(frozen=True, eq=False)
class Slab:
    """A textured box of the background: a table, a floor, a wall."""

    low: Floats
    high: Floats
    surface: Surface
    tile: float
    """Metres per repeat of the texture."""
    turn: float = 0
    """Of the texture, in radians."""
    look: Look = Look()


@dataclass(frozen=True, eq=False)
class Camera:
    K: Floats
    size: tuple[int, int]
    """Width and height."""
    pose: Floats = field(default_factory=lambda: np.eye(4))
    """Camera to world."""


@dataclass(frozen=True, eq=False)
class Lighting:
    hdri: Path | str
    """A file, or the name of one of Blender's."""
    hdri_turn: float
    ambient: Floats
    """The HDRI is scaled to this mean RGB radiance."""
    sun_direction: Floats
    """Towards the sun."""
    sun: Floats
    """RGB irradiance."""
    sun_angle: float
    """Its width in radians, which softens shadows."""
    backdrop: Path | ProceduralSurface | None = None
    """What the camera sees in place of the HDRI."""


@dataclass(frozen=True, eq=False)
class ScenePlan:
    camera: Camera
    objects: list[Placed]
    """Instance ids count from 1 in this order."""
    slabs: list[Slab]
    lighting: Lighting
    scene: Scene = "unknown"
    falling: bool = False
    """Whether the objects have still to drop from these poses."""
