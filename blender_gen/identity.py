"""What makes a dataset the one that it is, and how its manifest notes that."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from blender_gen.catalogue import Catalogue
from blender_gen.config import GenerateConfig
from cocoset.files import digest
from cocoset.store import Store, read_manifest


@dataclass(frozen=True)
class Fingerprint:
    digest: str
    """Of a file and every other that it names."""
    named: tuple[Path, ...] = ()


def identity(config: GenerateConfig, catalogue: Catalogue, files: dict[Path, Fingerprint]) -> dict[str, Any]:
    """All that decides what image N looks like. Files count by their contents, wherever they lie."""

    def without_paths(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: without_paths(item) for key, item in value.items() if not isinstance(item, Path)}
        return [without_paths(item) for item in value] if isinstance(value, list | tuple) else value

    settings = without_paths(config.model_dump(exclude={"images", "val_share", "models"}))
    if config.render.quality == "standard":
        # The samples say it all, as they do in datasets that name no tier.
        del settings["render"]["quality"]
    models = {
        f"{number} {target.class_name}": without_paths(target.options.model_dump(exclude_defaults=True))
        for number, target in enumerate(catalogue.targets)
    }
    return {**settings, "models": models, "asset_hashes": [file.digest for file in files.values()]}


def details(config: GenerateConfig, files: dict[Path, Fingerprint], shard: str | None) -> dict[str, Any]:
    """The rest of the manifest."""
    hashes = {str(path): file.digest for path, file in files.items()}
    named = {str(path): list(map(str, file.named)) for path, file in files.items() if file.named}
    optional = {key: value for key, value in {"named_files": named, "shard": shard}.items() if value}
    return {"config": config.model_dump(mode="json"), "assets": hashes, **optional}


def unchanged_files(out: Path, paths: list[Path]) -> dict[Path, Fingerprint]:
    """Those of `paths` that are still as they were when the images in `out` were made."""
    manifest, unchanged = _manifest_in_force(out), {}
    for path in paths:
        named = tuple(map(Path, manifest.get("named_files", {}).get(str(path), ())))
        recorded = manifest.get("assets", {}).get(str(path))
        if recorded and all(map(Path.is_file, named)) and digest([path, *named]) == recorded:
            unchanged[path] = Fingerprint(recorded, named)
    return unchanged


def conflict(config: GenerateConfig, catalogue: Catalogue, files: dict[Path, Fingerprint], out: Path) -> str:
    """How the images that are already in `out` differ from this config's. Empty if they do not."""
    ours = json.loads(json.dumps(identity(config, catalogue, files)))
    theirs = _manifest_in_force(out).get("identity", ours)
    keys = [key for key in theirs | ours if theirs.get(key) != ours.get(key)]
    return f"{out} was made with a config that differs in {', '.join(keys)}." if keys else ""


def _manifest_in_force(out: Path) -> dict[str, Any]:
    """Empty until there is an image, since any config may take the folder over till then."""
    return manifest if (manifest := read_manifest(out)) and Store(out).completed() else {}
