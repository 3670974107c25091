"""A run's folder: its manifest and its weights."""

from pathlib import Path
from typing import Any

import torch

from cocoset.errors import UserError
from cocoset.files import atomic
from cocoset.run_folder import MANIFEST, WEIGHTS, read_run
from cocoset.settings import validate
from train.classes import Renames
from train.devices import choose_device
from train.models.base import MaskRCNN, ModelSpec
from train.models.build import build_model


def save(path: Path, state: dict[str, Any]) -> None:
    # Given a path, torch would report a full disk as a RuntimeError.
    with atomic(path) as partial, partial.open("wb") as file:
        torch.save(state, file)


def load(path: Path) -> Any:
    try:
        return torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:
        raise UserError(
            f"{path} is damaged ({type(error).__name__}). Copy it again, or train anew."
        ) from None


def load_model(run: Path, device: str = "auto") -> tuple[MaskRCNN, ModelSpec]:
    """The trained model. It needs nothing from outside the folder."""
    spec = validate(ModelSpec, read_run(run)["model"], str(run / MANIFEST))
    if not (run / WEIGHTS).is_file():
        raise UserError(f"{run} is unfinished: it has no {WEIGHTS}. Repeat its `train` command to resume it.")
    model = build_model(spec, pretrained=False)
    try:
        model.load_state_dict(load(run / WEIGHTS))
    except RuntimeError:
        raise UserError(f"{run / WEIGHTS} is not of the model that {MANIFEST} describes.") from None
    return model.to(choose_device(device)).eval(), spec


def renames(run: Path) -> Renames:
    """The class names that it was told to map."""
    return dict(read_run(run)["identity"]["rename"])
