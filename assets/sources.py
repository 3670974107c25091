"""Names for everything that can be loaded. They are plain, hashable data, so plans and caches hold them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from assets.markers import marker
from assets.model import Material, Model
from assets.plugins import families
from assets.surfaces import SURFACES
from assets.units import Axis
from cocoset.images import read_picture
from cocoset.plugins import Plugin
from cocoset.seeds import stream


@dataclass(frozen=True)
class ModelFile:
    path: Path
    metres_per_unit: float | None = None
    """None, like `up`, to work it out."""
    up: Axis | None = None
    ignored_parts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Marker:
    ink: str
    label: Path | None = None

    def build(self) -> Model:
        return marker(self.ink, np.asarray(read_picture(self.label)) if self.label else None)


@dataclass(frozen=True)
class Distractor:
    """A variant of a family, with the plugins in which a worker may have to find it."""

    family: str
    variant: int
    plugins: tuple[Plugin, ...] = ()

    def build(self) -> Model:
        return families(self.plugins)[self.family](stream(0, self.variant, self.family))


@dataclass(frozen=True)
class Asset:
    """A model, and the changes to it that need a mesh or shaders of their own."""

    source: ModelFile | Marker | Distractor
    repaint: Literal["none", "main", "all"] = "none"
    """Which of its materials give way to each copy's own paint."""
    worn: bool = False
    absent_parts: tuple[str, ...] = ()
    label_parts: bool = False


@dataclass(frozen=True)
class ProceduralSurface:
    kind: str
    variant: int

    def build(self) -> Material:
        return SURFACES[self.kind](stream(0, self.variant, self.kind))


@dataclass(frozen=True)
class TextureSet:
    """The maps of one PBR texture."""

    colour: Path
    roughness: Path | None = None
    metalness: Path | None = None
    normal: Path | None = None


Surface = ProceduralSurface | TextureSet
