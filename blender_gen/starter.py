"""The `init` job: a short, commented config for some models."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from assets.units import METRES_PER, unit_name
from blender_gen.catalogue import TargetModel
from blender_gen.config import GenerateConfig, load_config
from blender_gen.pool import open_pool
from blender_gen.preflight import checked_catalogue, describe_targets, survey
from blender_gen.survey import Survey
from cocoset.errors import UserError
from cocoset.files import check_writable, make_writable_folder
from cocoset.settings import find_presets

_MAX_LISTED = 20
"""Past this many models, the config names their folders."""
_MODELS_PER_WORKER = 25
"""Starting a Blender takes far longer than loading a model."""


def write_starter(models: Sequence[Path], file: Path, preset: str, schema_name: str) -> None:
    if file.suffix.lower() not in (".yaml", ".yml"):
        raise UserError(f"--out {file}: name a .yaml file.")
    if os.path.lexists(file):
        raise UserError(f"{file} exists. Edit it, or name another file with --out.")
    if (preset := preset.lower()) not in (presets := find_presets("generate")):
        raise UserError(f"--preset {preset}: use one of {', '.join(presets)}.")
    config = load_config(preset, {"models": [path.absolute() for path in models]})
    catalogue = checked_catalogue(config)
    check_writable(file.parent)
    with open_pool(config, catalogue, math.ceil(len(catalogue.targets) / _MODELS_PER_WORKER)) as pool:
        surveys = survey(catalogue, pool).surveys
    describe_targets(catalogue, surveys)
    if len(catalogue.targets) <= _MAX_LISTED:
        entries = [_entry(target, surveys[target.asset], file.parent) for target in catalogue.targets]
    else:
        entries = [_inline({"path": _relative(path, file.parent)}) for path in models]
    make_writable_folder(file.parent)
    with file.open("x", encoding="utf-8") as opened:
        opened.write(f"# yaml-language-server: $schema=./{schema_name}\n{_text(config, preset, entries)}")


def _text(config: GenerateConfig, preset: str, entries: list[str]) -> str:
    def setting(text: str, comment: str, *span: float) -> str:
        line = text + (f" [{span[0]:g}, {span[1]:g}]" if span else "")
        return f"{line:<31} # {comment}"

    lines = [
        "# Paths are relative to this file. docs/config.md lists every key.",
        setting(f"preset: {preset}", "tabletop, bin, or expo (floating); it gives all that is left out"),
        "images: 1000",
        setting(f"size: {config.size[0]}x{config.size[1]}", "best in your photos' proportions"),
        setting("val_share: 0.1", "held out in val.json; the rest is train.json"),
        "",
        "# `name` is the class. If a size is wrong, change `units` (m, cm, mm, in, ft);",
        "# if `check` shows a model on its side, change `up`.",
        "models:",
        *(f"  - {entry}" for entry in entries),
        "",
        "targets:",
        setting("  count:", "per image, as [lowest, highest]", *config.targets.count),
        setting("  # material: {finish: steel}", "replaces the models' own colours"),
        "distractors:",
        setting("  count:", "unlabelled clutter", *config.distractors.count),
        "camera:",
        setting("  apparent_size:", "a target's length over the picture's", *config.camera.apparent_size),
        setting("  elevation:", "degrees above the horizon", *config.camera.elevation),
    ]
    return "\n".join(lines) + "\n"


def _entry(target: TargetModel, found: Survey, folder: Path) -> str:
    assert target.options.path
    unit = unit_name(found.metres_per_unit)
    entry = {
        "path": _relative(target.options.path, folder),
        "name": target.class_name,
        "units": unit if unit in METRES_PER else float(found.metres_per_unit),
        "up": found.up,
    }
    return f"{_inline(entry)}  # {found.size()}"


def _inline(entry: dict[str, Any]) -> str:
    """PyYAML quotes whatever would not read back as the same text."""
    options: Any = {"default_flow_style": True, "allow_unicode": True, "sort_keys": False, "width": math.inf}
    return str(yaml.safe_dump(entry, **options)).strip()


def _relative(path: Path, folder: Path) -> str:
    path, folder = path.absolute(), folder.absolute()
    if not path.is_relative_to(folder):
        # `..` leads out of the real folder, not out of a link to it.
        path, folder = path.parent.resolve() / path.name, folder.resolve()
    relative = os.path.relpath(path, folder)
    # A leading ~ would be read as somebody's home.
    return str(path) if relative.startswith("~") else relative
