"""The `check` job: what `generate` would make of some models, or of a config."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from blender_gen.config import load_config
from blender_gen.pool import open_pool
from blender_gen.preflight import checked_catalogue, survey
from blender_gen.survey import Survey
from cocoset.errors import JobError
from cocoset.files import check_writable, make_writable_folder
from cocoset.workers.tasks import Failure, Task

_TURNTABLE_SAMPLES = 8


def check(path: Path, out: Path, overrides: dict[str, Any]) -> None:
    is_config = path.suffix.lower() in (".yaml", ".yml")
    overrides = {"render.samples": _TURNTABLE_SAMPLES, **overrides}
    config = load_config(path, overrides) if is_config else load_config(None, {**overrides, "models": [path]})
    catalogue = checked_catalogue(config)
    check_writable(out)
    with open_pool(config, catalogue, tasks=len(catalogue.assets())) as pool:
        surveys = survey(catalogue, pool).surveys
        make_writable_folder(out)
        tasks: list[Task] = []
        copies: Counter[str] = Counter()
        for target in catalogue.targets:
            stem = re.sub(r"[^\w-]", "_", target.class_name)
            copies[stem] += 1
            picture = out / f"{stem}{f'-{copies[stem]}' if copies[stem] > 1 else ''}.turntable.png"
            tasks.append(("make_turntable", target.asset, picture.absolute()))
            print(_report(target.class_name, target.options.path, surveys[target.asset], picture))
        for (_, _, picture), result in pool.run(tasks):
            if isinstance(result, Failure):
                raise JobError(f"{picture} could not be rendered: {result.reason}")
    print(f"{path} is ready for `generate`.")


def _report(class_name: str, path: Path | None, found: Survey, picture: Path) -> str:
    textures = ", ".join(f"{name} ({width}x{height})" for name, width, height in found.textures)
    rows = {
        "class": class_name,
        "size": found.summary(),
        "parts": ", ".join(found.parts),
        "textures": textures
        or ("none; each copy is painted" if found.painted else "none; it has its own colours"),
        "picture": picture,
    }
    return "\n".join(
        [str(path or "built-in marker"), *(f"  {name:9} {value}" for name, value in rows.items())]
    )
