"""One image's plan, from the config, the seed and the image's number alone."""

from dataclasses import dataclass, replace

import numpy as np

from blender_gen.catalogue import Catalogue
from blender_gen.config import GenerateConfig
from blender_gen.geometry import UP, apply, rigid, turn
from blender_gen.placements.layout import Brief, Layout
from blender_gen.placements.plugins import placements
from blender_gen.plan import Placed, ScenePlan
from blender_gen.planning import lights
from blender_gen.planning.casting import ShapeOf, add_distractors, draw_targets
from blender_gen.planning.draws import angle, unit_vector
from blender_gen.planning.framing import draw_lens
from blender_gen.planning.room import Builder
from cocoset.errors import UserError
from cocoset.seeds import stream
from distort.config import Scene

_ATTEMPTS = 30


@dataclass(frozen=True)
class Planner:
    config: GenerateConfig
    catalogue: Catalogue
    shape_of: ShapeOf

    def plan(self, index: int) -> ScenePlan:
        config = self.config
        lighting, scene = lights.draw_lighting(self._rng(index, "lighting"), config.lighting, self.catalogue)
        layout = self._layout(index, scene)
        if not layout.slabs:
            rng = self._rng(index, "backdrop")
            lighting = lights.add_backdrop(rng, index, lighting, config.backgrounds, self.catalogue)
        lighting = lights.clear_of_walls(lighting, layout.slabs, layout.camera.pose[:3, 3])
        return ScenePlan(layout.camera, layout.objects, layout.slabs, lighting, scene, layout.falling)

    def set_moving(self, index: int, plan: ScenePlan) -> ScenePlan:
        """Give some objects a next pose. Those on a surface slide and spin along it."""
        rng, motion = self._rng(index, "motion"), self.config.motion

        def moving(thing: Placed) -> Placed:
            if rng.random() >= motion.moving_share:
                return thing
            shape = self.shape_of(thing.asset)
            heading, axis = unit_vector(rng), unit_vector(rng)
            if plan.slabs:
                heading, axis = heading * [1, 1, 0] / np.linalg.norm(heading[:2]), UP * np.sign(axis[2])
            shift = heading * rng.uniform(*motion.shift) * shape.longest * thing.scale
            centre, rotation = (
                apply(thing.pose, shape.centre * thing.scale),
                turn(axis * angle(rng, motion.turn)),
            )
            return replace(thing, next_pose=rigid(rotation, centre + shift - rotation @ centre) @ thing.pose)

        return replace(plan, objects=[moving(thing) for thing in plan.objects])

    def _layout(self, index: int, scene: Scene) -> Layout:
        """The first try that holds the lowest counts.

        If none does, image 0 decides whether the config is at fault or this image just unlucky, so that
        chance never stops a long run.
        """
        tries = []
        for attempt in range(_ATTEMPTS):
            tries.append(self._try_layout(index, scene, attempt))
            targets, distractors = _counts(tries[-1])
            if targets >= self.config.targets.count[0] and distractors >= self.config.distractors.count[0]:
                return tries[-1]
        fullest = max(tries, key=_counts)
        if index > 0:
            self.plan(0)
            return fullest
        targets, distractors = _counts(fullest)
        raise UserError(
            f"Only {targets} targets and {distractors} distractors fitted in {_ATTEMPTS} tries. "
            f"Lower targets.count = {list(self.config.targets.count)} "
            f"or distractors.count = {list(self.config.distractors.count)}, "
            "or move the camera back with camera.distance or camera.apparent_size."
        )

    def _try_layout(self, index: int, scene: Scene, attempt: int) -> Layout:
        config, catalogue, plugins = self.config, self.catalogue, tuple(self.config.plugins)

        def rng(stage: str) -> np.random.Generator:
            return self._rng(index, f"{stage} {attempt}")

        cast = draw_targets(rng("targets"), config, catalogue, self.shape_of)
        cast = add_distractors(
            rng("distractors"), index, cast, config.distractors, catalogue, self.shape_of, plugins
        )
        builder = Builder(rng("room"), index, config.surfaces, catalogue, scene, cast.size)
        brief = Brief(config, cast, draw_lens(rng("lens"), config.camera, config.size), builder)
        return placements(plugins)[config.placement](rng("layout"), brief)

    def _rng(self, index: int, stage: str) -> np.random.Generator:
        return stream(self.config.seed, index, stage)


def _counts(layout: Layout) -> tuple[int, int]:
    targets = sum(thing.target is not None for thing in layout.objects)
    return targets, len(layout.objects) - targets
