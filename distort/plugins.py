"""Distortions from a user's own file."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from typing import Any, TypeVar, get_args

import numpy as np

from cocoset.errors import UserError
from cocoset.images import Picture
from cocoset.plugins import blaming, offer
from distort.context import Context
from distort.effect import NOTES, Draw, Effect, Need, Parameters, Unsuitable

Apply = TypeVar("Apply", bound=Callable[..., Picture])


def distortion(
    *, sample: Callable[[Draw], Parameters], needs: Sequence[Need] = (), weather: bool = False
) -> Callable[[Apply], Apply]:
    """Adds a function (image, context, **parameters) as a distortion of the same name.

    `sample` draws the parameters, and so holds all the chance. `weather` keeps it out of indoor scenes.
    """
    needed: tuple[Any, ...] = (needs,) if isinstance(needs, str) else tuple(needs)
    if not set(needed) <= set(get_args(Need)):
        raise UserError(f"needs = {needs!r}: use any of {get_args(Need)}.")

    def checked_sample(draw: Draw) -> Parameters:
        with blaming(sample.__code__, allowed=(Unsuitable,) * (not draw.forced)):
            drawn = sample(draw)
            if not isinstance(drawn, dict) or drawn.keys() & set(NOTES):
                raise UserError(f"{sample.__name__} must return a dict, with no key among {NOTES}.")
            # As the record will hold them, so that replaying it gives the same picture.
            return dict(json.loads(json.dumps(drawn, allow_nan=False, default=_plain)))

    def add(apply: Apply) -> Apply:
        @wraps(apply)
        def checked_apply(image: Picture, context: Context, **parameters: Any) -> Picture:
            # Copies, or working in place would spoil the clean render and its depth.
            context = replace(context, depth=None if context.depth is None else context.depth.copy())
            with blaming(apply.__code__):
                result = apply(image.copy(), context, **parameters)
                if not isinstance(result, np.ndarray):
                    raise UserError(f"{apply.__name__} must return an array, not {type(result).__name__}.")
                if (result.dtype, result.shape) != (image.dtype, image.shape):
                    raise UserError(
                        f"{apply.__name__} must return uint8 of shape {image.shape}, "
                        f"not {result.dtype} of shape {result.shape}."
                    )
            return np.ascontiguousarray(result)

        return offer(apply, "distortion", Effect(checked_sample, checked_apply, needed, weather))

    return add


def _plain(value: object) -> Any:
    if not isinstance(value, np.generic | np.ndarray):
        raise UserError(f"a parameter is a {type(value).__name__}. Use numbers, text and lists of them.")
    return value.tolist()
