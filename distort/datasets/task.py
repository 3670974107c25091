"""Distorting one image and committing it, which is all that a worker does."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import cv2

from cocoset.errors import UserError
from cocoset.images import write_depth, write_picture
from cocoset.samples import Sample
from cocoset.seeds import stream
from cocoset.store import Store, file_keys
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

        def path(key: str, suffix: str) -> Path:
            return store.place(self.index, entry, key, suffix)

        for key in file_keys(entry):
            if key != "file_name" and (file := self.sample.file(key)) and file.is_file():
                store.copy_in(self.index, entry, key, file)
        render = self.sample.file("render_file")
        if render and render.suffix == ".png":
            store.copy_in(self.index, entry, "render_file", render)
        else:
            entry.setdefault("source_name", source["file_name"])
            write_picture(path("render_file", ".png"), clean)
        if context.depth is not None:
            write_depth(path("depth_file", ".tiff"), context.depth)
            if not context.metric:
                entry["depth_is_relative"] = True
        write_picture(path("file_name", ".jpg"), picture)
        store.commit(self.index, {"image": entry, "annotations": self.sample.annotations})


class Worker:
    """What a worker process holds, which is nothing between images."""

    def __init__(self, threads: int, scratch: Path) -> None:
        cv2.setNumThreads(threads)

    def commit(self, task: Task, store: Store) -> None:
        task.commit(store)
