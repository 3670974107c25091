"""What making one image cost a worker."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Trial:
    building: float
    """Seconds that went into assets, most of which later images reuse."""
    planning: float
    """Seconds that do not depend on the picture's size."""
    shooting: float
    """Seconds to render, label, distort and write."""
    first: bool
    """A worker's first image also pays for starting Cycles and the denoiser."""
