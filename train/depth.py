"""Monocular depth for photos that have none, written as files of relative inverse depth."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from cocoset.errors import UserError
from cocoset.files import read_json
from cocoset.images import read_picture, write_depth
from cocoset.progress import progress_bar

_DISTANCE_MODELS = ("zoedepth", "glpn", "depth_pro")
"""These predict distance. DPT and Depth Anything predict its inverse, unless their config says otherwise."""


def estimate(model: str, listing: Path) -> None:
    """`listing` is a JSON file of [picture, output] pairs."""
    estimator = _load(model)
    config = estimator.model.config
    distance = (
        config.model_type in _DISTANCE_MODELS or getattr(config, "depth_estimation_type", "") == "metric"
    )
    pairs = read_json(listing)
    with progress_bar("Estimating depth", len(pairs)) as bar:
        for picture, output in pairs:
            predicted = (
                estimator(Image.fromarray(read_picture(Path(picture))))["predicted_depth"].float().numpy()
            )
            # Bicubic enlargement overshoots below 0 beside the sky.
            values = 1 / np.maximum(predicted, 1e-3) if distance else np.maximum(predicted, 0)
            write_depth(Path(output), values)
            bar.update()


def _load(model: str) -> Any:
    from transformers import pipeline  # type: ignore[import-not-found]

    try:
        return pipeline("depth-estimation", model=str(Path(model).expanduser()))
    except (OSError, ValueError) as error:
        raise UserError(
            f"--depth-model {model} cannot be loaded: {str(error).splitlines()[0]}\n"
            "Name a depth-estimation model on the Hugging Face hub, or a folder that holds one."
        ) from None
