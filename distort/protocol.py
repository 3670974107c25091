"""CD-COCO's assignment: which distortion a picture gets, and replaying what it got."""

import inspect
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import create_model

from cocoset.errors import UserError
from cocoset.images import Picture
from cocoset.settings import Settings, validate
from distort.config import DistortConfig
from distort.context import Context
from distort.effect import NOTES, Draw, Effect, Need, Parameters, Unsuitable
from distort.registry import GLOBAL

MAX_SIDE = 16384


def degrade(
    image: Picture, context: Context, config: DistortConfig, rng: np.random.Generator
) -> tuple[Picture, list[Parameters]]:
    """A new picture, and the JSON-ready records from which `replay` makes it again."""
    records = choose(image, context, config, rng)
    return _applied(image, context, config, records), records


def choose(
    image: Picture, context: Context, config: DistortConfig, rng: np.random.Generator
) -> list[Parameters]:
    _check(image, context)
    if config.severity is None:
        severity = None
    else:
        mildest, strongest = config.severity
        severity = mildest + int(rng.random() * (strongest - mildest + 1))
    draw = Draw(image, context, config, rng, severity, forced=config.only is not None)
    if config.only:
        _require(config.only, config, image, context)
        records = [_sampled(config.only, draw)]
    else:
        records = [] if rng.random() < config.clean_share else _assigned(draw)
    return [{**record, "severity": severity} for record in records] if severity else records


def replay(
    image: Picture, context: Context, records: Sequence[Mapping[str, Any]], plugins: Sequence[str | Path] = ()
) -> Picture:
    """A record names a plugin's distortion and never its file, which is for the caller to give."""
    _check(image, context)
    config = validate(DistortConfig, {"plugins": plugins}, "replay")
    checked = []
    for record in records:
        name = record.get("name", "")
        _require(name, config, image, context)
        parameters = validate(_signature(config.effect(name)), _parameters(record), name)
        checked.append({"name": name, **dict(parameters)})
    return _applied(image, context, config, checked)


def _applied(
    image: Picture, context: Context, config: DistortConfig, records: Sequence[Mapping[str, Any]]
) -> Picture:
    result = np.ascontiguousarray(image)
    for record in records:
        result = config.effect(record["name"]).apply(result, context, **_parameters(record))
    return result if records else image.copy()


def _parameters(record: Mapping[str, Any]) -> Parameters:
    return {key: value for key, value in record.items() if key not in NOTES}


@cache
def _signature(effect: Effect) -> type[Settings]:
    """The parameters that an effect takes after its image and context, as its annotations bound them."""
    fields: dict[str, Any] = {
        given.name: (
            Any if given.annotation is given.empty else given.annotation,
            ... if given.default is given.empty else given.default,
        )
        for given in list(inspect.signature(effect.apply, eval_str=True).parameters.values())[2:]
    }
    return create_model("Parameters", __base__=Settings, **fields)


def _assigned(draw: Draw) -> list[Parameters]:
    draw.config.check_names()
    weights = draw.config.weights()
    name = _weighted(weights, draw.rng)
    first = _suited(name, draw)
    others = {other: weight for other, weight in weights.items() if other not in (name, *GLOBAL) and weight}
    if first["name"] in GLOBAL or not others or draw.rng.random() >= draw.config.stacked_share:
        return [first]
    second = _suited(_weighted(others, draw.rng), draw)
    if "instead_of" in second:
        return [first]
    return sorted([first, second], key=lambda record: list(weights).index(record["name"]))


def _weighted(weights: Mapping[str, float], rng: np.random.Generator) -> str:
    totals = np.cumsum(list(weights.values()))
    return list(weights)[int(totals.searchsorted(rng.random() * totals[-1], side="right"))]


def _suited(name: str, draw: Draw) -> Parameters:
    """This effect's record, or its substitute's with the reason."""
    effect = draw.config.effect(name)
    try:
        if effect.weather and draw.context.scene == "indoor":
            raise Unsuitable("indoors")
        if need := _lacking(effect, draw.image, draw.context):
            raise Unsuitable(f"no {need}")
        return _sampled(name, draw)
    except Unsuitable as reason:
        weights = draw.config.weights()
        # A distortion that the user turned off must not come back as a substitute, if another will do.
        wanted = [other for other in effect.substitutes if weights[other]]
        if reason.substitute and weights[reason.substitute["name"]]:
            record = reason.substitute
        else:
            others = [other for other in GLOBAL if weights[other] and other != name]
            options = wanted or others or effect.substitutes
            record = _suited(options[draw.integer(0, len(options) - 1)], draw)
        return {**record, "instead_of": name, "because": str(reason)}


def _sampled(name: str, draw: Draw) -> Parameters:
    return {"name": name, **draw.config.effect(name).sample(draw)}


def _lacking(effect: Effect, image: Picture, context: Context) -> Need | None:
    objects = "objects" in effect.needs and bool(context.regions(*image.shape[:2]))
    return effect.lacks(context.depth is not None, context.metric, objects)


def _require(name: str, config: DistortConfig, image: Picture, context: Context) -> None:
    if need := _lacking(config.effect(name), image, context):
        raise UserError(f"{name} needs {need}, and this image has none.")


def _check(image: Picture, context: Context) -> None:
    if not isinstance(image, np.ndarray):
        raise UserError(f"The image is a {type(image).__name__}. Give a numpy array.")
    if image.dtype != np.uint8 or image.shape[2:] != (3,) or not image.size:
        raise UserError(f"The image is {image.dtype} of shape {image.shape}. Give height × width × 3 uint8.")
    size = image.shape[:2]
    if max(size) > MAX_SIDE:
        raise UserError(f"The image has shape {image.shape}. The limit is {MAX_SIDE} pixels a side.")
    if context.depth is not None and context.depth.shape != size:
        raise UserError(f"The depth has shape {context.depth.shape}, and the image {size}.")
    for thing in context.objects:
        if thing.origin is None and thing.mask.shape != size:
            raise UserError(f"The mask of {thing.name} has shape {thing.mask.shape}, and the image {size}.")
