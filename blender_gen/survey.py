"""What loading a model showed, in a form that can leave the worker."""

from dataclasses import dataclass
from pathlib import Path

from assets.units import Axis, unit_name


@dataclass(frozen=True)
class Survey:
    extent: tuple[float, ...]
    """In the file's own unit."""
    metres_per_unit: float
    up: Axis
    triangles: int
    parts: tuple[str, ...]
    textures: tuple[tuple[str, int, int], ...]
    painted: bool
    digest: str
    """Of the model and every file that it names."""
    named_files: tuple[Path, ...]

    def size(self) -> str:
        return " × ".join(f"{side * self.metres_per_unit * 1000:.4g}" for side in self.extent) + " mm"

    def summary(self) -> str:
        unit = unit_name(self.metres_per_unit)
        return f"{self.size()} (units: {unit}, up: {self.up}), {self.triangles:,} triangles"
