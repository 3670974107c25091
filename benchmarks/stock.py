"""BlenderProc's BOP recipe, with its defaults otherwise. This runs inside Blender."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import blenderproc as bproc
import numpy as np

from benchmarks import scenes
from benchmarks.quality import Errors, psnr
from blender_gen.blender.stage import Stage
from blender_gen.catalogue import Catalogue
from blender_gen.config import GenerateConfig
from blender_gen.planning.planner import Planner
from cocoset.images import Picture

RECIPE_SAMPLES = 50


class Trial(NamedTuple):
    cpu_seconds: float
    """For one image."""
    object_psnr: float
    samples: int
    denoiser: str | None


class StockScript:
    """It gets each scene ready-made, off the clock."""

    def __init__(
        self,
        config: GenerateConfig,
        catalogue: Catalogue,
        folder: Path,
        errors: Callable[[Picture, int], Errors],
    ) -> None:
        self._stage, self._folder, self._errors = Stage(), folder, errors
        self._planner = Planner(config, catalogue, self._stage.library.shape)
        bproc.renderer.set_render_devices(use_only_cpu=True)
        # The default view transform costs no more, but would count as error against an sRGB reference.
        bproc.renderer.set_output_format(view_transform="Standard")
        bproc.renderer.enable_depth_output(activate_antialiasing=False)
        bproc.renderer.enable_segmentation_output(
            map_by=["category_id", "instance", "name"], default_values={"category_id": 0}
        )
        bproc.renderer.set_max_amount_of_samples(1)
        self._set_up(scenes.WARM_UP_INDICES[0])
        bproc.camera.set_resolution(64, 64)
        self._render_and_write()

    def trial(self, samples: int, denoiser: str | None = "INTEL") -> Trial:
        bproc.renderer.set_max_amount_of_samples(samples)
        bproc.renderer.set_denoiser(denoiser)
        seconds, errors = [], []
        for index in scenes.INDICES:
            self._set_up(index)
            start = time.process_time()
            picture = self._render_and_write()
            seconds.append(time.process_time() - start)
            errors.append(self._errors(picture, index))
        print(
            trial := Trial(round(float(np.mean(seconds)), 2), psnr(errors), samples, denoiser),
            file=sys.stderr,
        )
        return trial

    def cheapest_to_reach(self, wanted: float, recipe: Trial, guess: int) -> Trial:
        """On a CPU, BlenderProc offers Intel's denoiser or none."""
        # By default it has no glossy or transmitted bounces, and so would need many samples to make up.
        bproc.renderer.set_light_bounces(glossy_bounces=2, transmission_bounces=6, max_bounces=6)
        best = self._fewest_samples(wanted, self.trial(guess))
        per_sample = (recipe.cpu_seconds - best.cpu_seconds) / max(recipe.samples - best.samples, 1)
        # If it falls short with the whole of the denoised time spent on samples, no cheaper setting can do.
        noisy = self.trial(round(best.cpu_seconds / per_sample), None)
        return min(best, self._fewest_samples(wanted, noisy)) if noisy.object_psnr >= wanted else best

    def _fewest_samples(self, wanted: float, trial: Trial) -> Trial:
        if trial.object_psnr < wanted:
            while trial.object_psnr < wanted and trial.samples < RECIPE_SAMPLES:
                trial = self.trial(trial.samples + 1, trial.denoiser)
            return trial
        while trial.samples > 1:
            fewer = self.trial(trial.samples - 1, trial.denoiser)
            if fewer.object_psnr < wanted:
                break
            trial = fewer
        return trial

    def _set_up(self, index: int) -> None:
        plan = self._planner.plan(index)
        self._stage.show(plan)
        for added, thing in zip(self._stage.objects, plan.objects, strict=True):
            added["category_id"] = 0 if thing.target is None else thing.target + 1
        for number, each in enumerate(bproc.object.get_all_mesh_objects(), 1):
            each.blender_obj.pass_index = number

    def _render_and_write(self) -> Any:
        data = bproc.renderer.render()
        bproc.writer.write_coco_annotations(
            str(self._folder),
            instance_segmaps=data["instance_segmaps"],
            instance_attribute_maps=data["instance_attribute_maps"],
            colors=data["colors"],
            color_file_format="JPEG",
        )
        return data["colors"][0]
