"""Distractor families from a user's own file."""

from collections.abc import Callable, Sequence

import numpy as np

from assets.distractors import FAMILIES
from assets.model import Material, Model, Part
from cocoset.errors import UserError
from cocoset.plugins import Plugin, added, blaming, offer

Family = Callable[[np.random.Generator], Model]


def distractor(family: Family) -> Family:
    """Adds a function from an `rng` to a list of `Part`s as a distractor family of the same name."""

    def checked(rng: np.random.Generator) -> Model:
        with blaming(family.__code__):
            model = family(rng)
            if not (isinstance(model, list) and model and all(isinstance(part, Part) for part in model)):
                raise UserError(f"{family.__name__} must return a list of Parts, not {model!r:.60}.")
            for part in model:
                _check_part(part)
        return model

    return offer(family, "distractor", checked)


def families(plugins: Sequence[Plugin]) -> dict[str, Family]:
    """The built-in ones, then those that the plugins add."""
    return FAMILIES | added(plugins, "distractor", FAMILIES)


def _check_part(part: Part) -> None:
    """Blender takes these arrays unchecked, and a bad one can crash it."""

    def is_array(value: object, kinds: str, *shape: int) -> bool:
        if not isinstance(value, np.ndarray) or value.dtype.kind not in kinds:
            return False
        return bool(value.size and value.shape == shape and np.isfinite(value).all())

    vertices, faces, material = part.vertices, part.faces, part.material
    if not is_array(vertices, "fiu", len(vertices), 3) or not np.ptp(vertices, 0).any():
        raise UserError("a Part's vertices must be a finite (V, 3) array, and not all in one place.")
    if not is_array(faces, "iu", len(faces), 3) or not 0 <= faces.min() <= faces.max() < len(vertices):
        raise UserError(f"a Part's faces must be an (F, 3) array of indices below {len(vertices)}.")
    if part.uv is not None and not is_array(part.uv, "fiu", len(faces), 3, 2):
        raise UserError("a Part's uv must be an (F, 3, 2) array.")
    if part.colours is not None and not is_array(part.colours, "fiu", *vertices.shape):
        raise UserError("a Part's colours must be a (V, 3) array.")
    if not isinstance(material, Material) or np.shape(material.colour) != (3,):
        raise UserError("a Part's material must be a Material, whose colour is three numbers from 0 to 1.")
    if (texture := material.texture) is not None and (texture.dtype != np.uint8 or texture.shape[2:] != (3,)):
        raise UserError("a Material's texture must be a height × width × 3 uint8 array.")
