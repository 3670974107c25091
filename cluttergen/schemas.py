"""The type of each command's config, and its JSON Schema."""

import json
import os
import pkgutil
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cocoset.settings import Settings

COMMANDS = {
    "generate": "blender_gen.config:GenerateConfig",
    "distort": "distort.datasets.job:JobConfig",
    "train": "train.config:TrainConfig",
    "experiment": "train.experiments.config:ExperimentConfig",
}


def config_type(command: str) -> "type[Settings]":
    kind: type[Settings] = pkgutil.resolve_name(COMMANDS[command])
    return kind


def schema_text(command: str) -> str:
    from cocoset.schema import config_schema

    return json.dumps(config_schema(config_type(command), command), indent=1) + "\n"


def write_schema(command: str, path: Path) -> None:
    """It replaces no file."""
    content = schema_text(command).encode()
    if not os.path.lexists(path):
        path.write_bytes(content)
    elif not path.is_file() or path.read_bytes() != content:
        print(f"Kept {path}, which differs from what `cluttergen schema {command}` prints.")
