"""A run's folder: what it was trained on, its latest checkpoint, and at the end its weights."""

from pathlib import Path
from typing import Any

import torch
from detectron2.modeling import GeneralizedRCNN

from cocoset.errors import UserError
from cocoset.files import atomic, read_json
from cocoset.settings import validate
from cocoset.store import FORMAT_VERSION
from train.model import ModelSpec, build_model

MANIFEST = "run.json"
WEIGHTS = "model.pt"
CHECKPOINT = "checkpoint.pt"


def save(path: Path, state: dict[str, Any]) -> None:
    with atomic(path) as partial:
        torch.save(state, partial)


def load(path: Path) -> Any:
    try:
        return torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:
        raise UserError(
            f"{path} is damaged ({type(error).__name__}). Copy it again, or train anew."
        ) from None


def load_model(run: Path) -> tuple[GeneralizedRCNN, ModelSpec]:
    """The trained model, ready to detect. It needs nothing from outside the folder."""
    if not (run / MANIFEST).is_file():
        raise UserError(f"{run} is not a run: it has no {MANIFEST}. Name a folder that `train --out` wrote.")
    if not (run / WEIGHTS).is_file():
        raise UserError(f"{run} is unfinished: it has no {WEIGHTS}. Repeat its `train` command to resume it.")
    manifest = read_json(run / MANIFEST)
    if manifest.get("format_version") != FORMAT_VERSION:
        raise UserError(f"{run} is not of format version {FORMAT_VERSION}. Upgrade cluttergen.")
    spec = validate(ModelSpec, manifest["model"], str(run / MANIFEST))
    model = build_model(spec, pretrained=False)
    model.load_state_dict(load(run / WEIGHTS))
    return model.eval(), spec
