"""Distorting one image and committing it, which is all that a worker does."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from cocoset.errors import UserError
from cocoset.files import atomic
from cocoset.images import write_depth, write_picture
from cocoset.samples import Sample
from cocoset.seeds import stream
from cocoset.store import Store
from distort.config import DistortConfig, Scene
from distort.datasets.depth_files import DepthFile
from distort.datasets.samples import read_context
from distort.protocol import degrade

_REWRITTEN = ("render_file", "depth_file", "depth_units_per_metre", "depth_is_relative")


@dataclass(frozen=True)
class Task:
    index: int
    sample: Sample
    depth: DepthFile | None
    class_names: Mapping[int, str]
    config: DistortConfig
    seed: int
    scene: Scene | None
    """Overrides what the entry says."""

    def commit(self, store: Store) -> None:
        clean = self.sample.picture(undistorted=True)
        context = read_context(self.sample, self.class_names, self.depth, self.scene)
        try:
            picture, records = degrade(clean, context, self.config, stream(self.seed, self.index, "distort"))
        except UserError as error:
            raise UserError(f"{self.sample.image['file_name']}: {error}") from None
        source = self.sample.image
        entry = {key: value for key, value in source.items() if key not in _REWRITTEN}
        if source.get("scene", context.scene) != context.scene:
            entry["source_scene"] = source["scene"]
        entry.update(scene=context.scene, distortions=records)

        def path(key: str, folder: str, suffix: str) -> Path:
            entry[key] = f"{folder}/{self.index:06d}{suffix}"
            return store.path(entry[key])

        for key in [key for key in entry if key.endswith("_file") and isinstance(entry[key], str)]:
            file = self.sample.file(key)
            if file and file.is_file():
                _copy(file, path(key, Path(key).name.removesuffix("_file"), file.suffix))
        render = self.sample.file("render_file")
        if render and render.suffix == ".png":
            _copy(render, path("render_file", "renders", ".png"))
        else:
            entry.setdefault("source_name", source["file_name"])
            write_picture(path("render_file", "renders", ".png"), clean)
        if context.depth is not None:
            write_depth(path("depth_file", "depth", ".tiff"), context.depth)
            if not context.metric:
                entry["depth_is_relative"] = True
        write_picture(path("file_name", "images", ".jpg"), picture)
        store.commit(self.index, {"image": entry, "annotations": self.sample.annotations})


def _copy(source: Path, target: Path) -> None:
    with atomic(target) as partial:
        shutil.copyfile(source, partial)
