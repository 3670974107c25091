"""Distorts a rendered frame and commits it to the dataset."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blender_gen.config import GenerateConfig
from blender_gen.frame import Frame
from blender_gen.labels import maps
from blender_gen.labels.annotations import Annotator
from blender_gen.plan import ScenePlan
from cocoset.files import atomic
from cocoset.images import write_array, write_depth, write_picture
from cocoset.seeds import stream
from cocoset.store import Store
from distort.context import Context, SceneObject
from distort.protocol import degrade


@dataclass(frozen=True)
class Writer:
    config: GenerateConfig
    annotator: Annotator
    store: Store

    def write(self, index: int, plan: ScenePlan, frame: Frame) -> None:
        lens, camera = self.annotator.lens, plan.camera
        annotations = [{"image_id": index, **entry} for entry in self.annotator.annotations(plan, frame)]
        render, depth, instances = (
            lens.picture(frame.picture),
            lens.label(frame.depth),
            lens.label(frame.instances),
        )
        light = plan.lighting.sun_direction @ camera.pose[:3, :3]
        image: dict[str, Any] = {"id": index, "width": camera.size[0], "height": camera.size[1]}
        image.update(K=camera.K.tolist(), scene=plan.scene, light=light.round(6).tolist(), distortions=[])
        if lens.coefficients:
            image["distortion_coefficients"] = list(lens.coefficients)

        picture = render
        if distortions := self.config.distortions:
            names = list(self.annotator.catalogue.class_ids)
            objects = [
                SceneObject(names[entry["category_id"] - 1], instances == entry["instance_id"])
                for entry in annotations
                if not entry["iscrowd"]
            ]
            context = Context(
                depth=depth, objects=objects, scene=plan.scene, light=tuple(image["light"]), K=camera.K
            )
            rng = stream(self.config.seed, index, "distort")
            picture, image["distortions"] = degrade(render, context, distortions, rng)

        def path(key: str, suffix: str) -> Path:
            return self.store.place(index, image, key, suffix)

        def write_vectors(key: str, values: NDArray[np.float32]) -> None:
            with atomic(path(key, ".npy")) as partial, partial.open("wb") as file:
                np.save(file, lens.label(values))

        write_picture(path("file_name", ".jpg"), picture)
        write_picture(path("render_file", ".png"), render)
        write_depth(path("depth_file", ".tiff"), depth)
        write_array(path("instances_file", ".png"), instances)
        if frame.normals is not None:
            write_vectors("normals_file", maps.camera_normals(plan, frame))
        if frame.next_picture is not None:
            write_picture(path("next_file", ".png"), lens.picture(frame.next_picture))
            write_vectors("flow_file", maps.optical_flow(plan, frame, lens))
        distractors = sum(thing.target is None for thing in plan.objects)
        self.store.commit(index, {"image": image, "annotations": annotations, "distractors": distractors})
