"""Every distortion by name. An effect's module is imported when it is first used."""

import importlib
from functools import cache
from typing import TYPE_CHECKING

from cocoset.errors import UserError

if TYPE_CHECKING:
    from distort.effect import Effect

PAPER_PERCENT = {
    "compression": 15.3,
    "contrast": 15.4,
    "noise": 15.4,
    "motion_blur": 15.3,
    "defocus": 15.1,
    "backlight": 0.3,
    "local_motion": 15.9,
    "local_defocus": 6.0,
    "fog": 0.7,
    "rain": 0.7,
    "scattering_fog": 0.0,
    "smog": 0.0,
    "heat_shimmer": 0.0,
    "lens_defocus": 0.0,
    "sensor_noise": 0.0,
}
"""Each module of `distort.effects` with its share in CD-COCO's Table I, in the order that effects stack."""

NAMES = tuple(PAPER_PERCENT)
GLOBAL = NAMES[:5]


@cache
def effect_named(name: str) -> "Effect":
    if name not in NAMES:
        raise UserError(f"There is no distortion named {name!r}. Use {', '.join(NAMES)}.")
    effect: Effect = importlib.import_module(f"distort.effects.{name}").EFFECT
    return effect
