"""Everything that a Blender process can be asked to do."""

import time
from dataclasses import replace
from pathlib import Path

from assets.blender import meshes
from assets.sources import Asset
from blender_gen.blender.physics import settle
from blender_gen.blender.renderer import Renderer
from blender_gen.blender.saving import save_scene
from blender_gen.blender.stage import Stage
from blender_gen.blender.world import measure_hdri
from blender_gen.catalogue import Catalogue
from blender_gen.config import GenerateConfig
from blender_gen.devices import Device
from blender_gen.frame import Frame
from blender_gen.geometry import resized
from blender_gen.labels.annotations import Annotator
from blender_gen.lens import make_lens
from blender_gen.plan import ScenePlan
from blender_gen.planning.planner import Planner
from blender_gen.survey import Survey
from blender_gen.trial import Trial
from blender_gen.turntable import turntable
from blender_gen.writer import Writer
from cocoset.files import digest
from cocoset.images import Picture, read_array, write_picture
from cocoset.store import Store


class Studio:
    def __init__(
        self, config: GenerateConfig, catalogue: Catalogue, threads: int, scratch: Path, device: str = "cpu"
    ) -> None:
        self.config, self.stage = config, Stage()
        self.renderer = Renderer(scratch, config.render, threads, config.labels.parts, device)
        library = self.library = self.stage.library
        self.planner = Planner(config, catalogue, library.shape)
        self.lens = make_lens(config.camera.K, config.size, config.camera.distortion)
        self.annotator = Annotator(
            catalogue,
            config.labels,
            self.lens,
            library.shape,
            lambda asset: meshes.triangles(library.mesh(asset)),
        )
        self._has_tried = False

    def device(self) -> Device:
        return self.renderer.device()

    def survey(self, asset: Asset) -> Survey:
        details = self.library.details(asset)
        self.library.trim()
        shape = details.shape
        return Survey(
            tuple(shape.extent),
            shape.metres_per_unit,
            shape.up,
            details.triangles,
            shape.parts,
            details.textures,
            not len(shape.colours),
            digest(details.files),
            details.files[1:],
        )

    def check_hdri(self, path: Path) -> None:
        measure_hdri(path)

    def check_picture(self, path: Path) -> None:
        read_array(path)

    def make_image(self, index: int, store: Store) -> None:
        self.shoot(index, self.plan(index), store)

    def shoot(self, index: int, plan: ScenePlan, store: Store) -> None:
        Writer(self.config, self.annotator, store).write(index, plan, self.render(plan))

    def try_image(self, index: int, store: Store, size: tuple[int, int]) -> Trial:
        """The same scene as `make_image`, timed, and at this size from now on."""
        started = time.perf_counter()
        self.planner.plan(index)
        built = time.perf_counter()
        plan = self.plan(index)
        planned = time.perf_counter()
        if size != self.config.size:
            plan = replace(plan, camera=resized(plan.camera, size))
            self.lens = make_lens(plan.camera.K, size, self.config.camera.distortion)
            self.annotator = replace(self.annotator, lens=self.lens)
        self.shoot(index, plan, store)
        first, self._has_tried = not self._has_tried, True
        return Trial(built - started, planned - built, time.perf_counter() - planned, first)

    def save_blend(self, index: int, path: Path) -> None:
        """A worker's last task."""
        plan = self.plan(index)
        self.stage.show(replace(plan, camera=self.lens.render_camera(plan.camera)))
        save_scene(path)

    def make_turntable(self, asset: Asset, path: Path) -> None:
        def view(plan: ScenePlan) -> Picture:
            self.stage.show(plan)
            return self.renderer.frame().picture

        write_picture(path, turntable(asset, self.library.shape(asset), view))

    def plan(self, index: int) -> ScenePlan:
        plan = self.planner.plan(index)
        if plan.falling:
            self.stage.clear()
            plan = settle(plan, self.library.shape)
        return self.planner.set_moving(index, plan) if self.config.labels.flow else plan

    def render(self, plan: ScenePlan) -> Frame:
        plan = replace(plan, camera=self.lens.render_camera(plan.camera))
        self.stage.show(plan)
        frame = self.renderer.frame()
        for instance_id, thing in enumerate(plan.objects, 1):
            holed = thing.target is not None and self.library.details(thing.asset).see_through
            if holed and (frame.instances == instance_id).any():
                frame.alone[instance_id] = self.renderer.mask_alone(self.stage.objects[instance_id - 1])
        if self.config.labels.normals:
            frame = replace(frame, normals=self.renderer.normals())
        if self.config.labels.flow:
            moved = [
                thing if thing.next_pose is None else replace(thing, pose=thing.next_pose)
                for thing in plan.objects
            ]
            self.stage.show(replace(plan, objects=moved))
            frame = replace(frame, next_picture=self.renderer.frame().picture)
        return frame
