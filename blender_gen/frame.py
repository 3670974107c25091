"""What a render gives, as arrays."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from cocoset.images import Picture
from cocoset.masks import Mask


@dataclass(frozen=True)
class Frame:
    picture: Picture
    depth: NDArray[np.float32]
    """Metres along the optical axis at each pixel's centre; inf where nothing is hit."""
    instances: NDArray[np.uint16]
    parts: NDArray[np.uint16] | None = None
    normals: NDArray[np.float32] | None = None
    """In the world's axes."""
    next_picture: Picture | None = None
    alone: dict[int, Mask] = field(default_factory=dict)
    """By instance id, the unoccluded masks that geometry cannot give, because a texture cuts holes."""
