"""A model as plain arrays, for everything that is built in code rather than imported by Blender."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
Colour = tuple[float, float, float]
"""sRGB, 0 to 1."""

SHARP_DEGREES = 40
"""Faces that meet at less than this angle are shaded smoothly."""


@dataclass(frozen=True, eq=False)
class Material:
    colour: Colour = (0.8, 0.8, 0.8)
    texture: NDArray[np.uint8] | None = None
    """An RGB picture that replaces `colour`. Its top row is at v = 1, and it repeats."""
    roughness: float = 0.5
    metallic: bool = False
    glass: bool = False
    emission: float = 0.0
    """Strength of the light that it gives off, in its own colour."""
    recolour: bool = False
    """Whether each copy in a scene may get another hue, saturation and brightness."""


@dataclass(frozen=True, eq=False)
class Part:
    """Triangles of one material, wound anticlockwise seen from outside."""

    vertices: Floats
    """(V, 3). Built-in models are in metres, with Z up as they stand."""
    faces: Indices
    """(F, 3)."""
    material: Material = Material()
    uv: Floats | None = None
    """(F, 3, 2): per corner, so that a seam needs no doubled vertices."""
    colours: Floats | None = None
    """(V, 3) in sRGB. They replace the material's colour."""
    name: str = ""


Model = list[Part]
