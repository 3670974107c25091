"""How much of an object shows."""

from collections.abc import Mapping
from typing import Any

_KEYS = ("visible_fraction", "visib_fract")
"""Ours, and BOP's."""


def visible_share(annotation: Mapping[str, Any]) -> float | None:
    """None where the labels do not say."""
    return next((value for key in _KEYS if isinstance(value := annotation.get(key), int | float)), None)
