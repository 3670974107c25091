"""Scene-aware image degradation on numpy arrays, without Blender or torch. See docs/distortions-library.md.

Pictures are height × width × 3 RGB uint8. No function changes its input or uses a global random state.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cluttergen.packages import borrowed_names
from cocoset.coco import spool_dataset
from cocoset.errors import UserError
from cocoset.images import Picture
from cocoset.settings import validate

with borrowed_names():
    from distort import protocol
    from distort.config import ClassMotion, DistortConfig
    from distort.context import Context, SceneObject
    from distort.datasets.depth_files import own_depth
    from distort.datasets.samples import read_context
    from distort.depth import from_inverse
    from distort.registry import NAMES, effect_named

    # Their modules could not be imported later, if the user has a distort.py.
    for _name in NAMES:
        effect_named(_name)

# Pickle finds a class by the name of its module, and `distort` may be the user's.
for _kind in (ClassMotion, Context, DistortConfig, SceneObject):
    _kind.__module__ = __name__

__all__ = [
    "NAMES",
    "ClassMotion",
    "Context",
    "DistortConfig",
    "SceneObject",
    "UserError",
    "apply",
    "degrade",
    "from_inverse",
    "read_scenes",
    "replay",
]

Seed = int | Sequence[int] | np.random.Generator | None
"""None takes fresh entropy at each call, so forked data-loader workers never repeat one another."""


def degrade(
    image: Picture, context: Context | None = None, config: DistortConfig | None = None, seed: Seed = None
) -> tuple[Picture, list[dict[str, Any]]]:
    """Distort as CD-COCO's protocol assigns. Returns a new picture, and JSON-ready records for `replay`."""
    return protocol.degrade(
        image, context or Context(), config or DistortConfig(), np.random.default_rng(seed)
    )


def apply(
    image: Picture,
    name: str,
    context: Context | None = None,
    severity: int | None = None,
    seed: Seed = None,
    plugins: Sequence[str | Path] = (),
    **parameters: Any,
) -> tuple[Picture, list[dict[str, Any]]]:
    """Apply one distortion, whatever the scene. `parameters` replace drawn ones, as in `visibility_m=80`."""
    context = context or Context()
    config = validate(DistortConfig, {"only": name, "severity": severity, "plugins": plugins}, "apply")
    [record] = protocol.choose(image, context, config, np.random.default_rng(seed))
    records = [record | parameters]
    return replay(image, records, context, plugins), records


def replay(
    image: Picture,
    records: Sequence[Mapping[str, Any]],
    context: Context | None = None,
    plugins: Sequence[str | Path] = (),
) -> Picture:
    """The picture that these records were made with, given the same image and context."""
    return protocol.replay(image, context or Context(), records, plugins)


def read_scenes(dataset: str | Path) -> Iterator[tuple[dict[str, Any], Picture, Context]]:
    """Each image of a COCO dataset: its entry, its undistorted picture and its context."""
    found = spool_dataset(Path(dataset))
    class_names = found.class_names
    for sample in found.samples:
        yield (
            sample.image,
            sample.picture(undistorted=True),
            read_context(sample, class_names, own_depth(sample)),
        )
