"""The HDRIs that ship with Blender."""

from pathlib import Path
from typing import Literal

BUILT_IN_INDOOR = ("interior", "studio")
BUILT_IN_OUTDOOR = ("city", "courtyard", "forest", "night", "sunrise", "sunset")

_INDOOR_WORDS = ("indoor", "interior", "studio", "room", "office", "kitchen", "hall", "workshop", "warehouse")


def scene_of(hdri: Path) -> Literal["indoor", "outdoor", "unknown"]:
    """Whether a user's HDRI is indoors, going by its name and its folder's."""
    name = f"{hdri.parent.name} {hdri.stem}".lower()
    return (
        "outdoor" if "outdoor" in name else "indoor" if any(w in name for w in _INDOOR_WORDS) else "unknown"
    )
