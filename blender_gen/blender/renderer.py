"""Cycles, tuned for many pictures: a few samples, a denoiser, and the labels from the same pass."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import blenderproc as bproc
import bpy
import cv2
import numpy as np
import OpenEXR
from numpy.typing import NDArray

from assets.colour import to_srgb
from blender_gen.blender import gpus
from blender_gen.config import Render
from blender_gen.devices import Device, choose_device
from blender_gen.frame import Frame
from cocoset.images import Picture
from cocoset.masks import Mask

MIN_LABELLED_OPACITY = 0.05
_NOTHING_HIT = 1e9
# A box filter and then this are as soft as Cycles' own filter, but neighbouring pixels share their samples.
_SOFTENING = np.array([0.045, 0.91, 0.045])


class Renderer:
    def __init__(self, scratch: Path, settings: Render, threads: int, label_parts: bool, device: str) -> None:
        self._file, self._wanted_device = scratch / "frame.exr", device
        self._device: Device | None = None
        scene, layer = bpy.context.scene, bpy.context.view_layer
        bproc.renderer.set_render_devices(use_only_cpu=True)
        bproc.renderer.set_cpu_threads(threads)
        bproc.renderer.set_max_amount_of_samples(settings.tier_samples)
        bproc.renderer.set_noise_threshold(0)
        bproc.renderer.set_light_bounces(
            diffuse_bounces=2,
            glossy_bounces=2,
            transmission_bounces=6,
            max_bounces=6,
            transparent_max_bounces=16,
        )
        # BlenderProc denoises in the compositor at top quality, which costs several times the whole render.
        bproc.renderer.set_denoiser(None)
        scene.render.use_compositing = False
        # Persistent data saves no time when every object moves, and its memory keeps growing.
        scene.render.use_persistent_data = False
        cycles = scene.cycles
        cycles.use_denoising = layer.cycles.use_denoising = True
        cycles.denoising_prefilter, cycles.denoising_quality = (
            ("ACCURATE", "HIGH") if settings.quality == "high" else ("FAST", "FAST")
        )
        cycles.pixel_filter_type, self._softening = "BOX", _SOFTENING
        cycles.caustics_reflective = False
        cycles.sample_clamp_indirect = 3
        cycles.debug_use_spatial_splits = cycles.use_auto_tile = False
        cycles.texture_limit_render = "4096"
        layer.use_pass_z = layer.use_pass_object_index = True
        layer.use_pass_material_index = label_parts
        layer.use_pass_normal = layer.use_pass_diffuse_color = False
        layer.pass_alpha_threshold = MIN_LABELLED_OPACITY
        output = scene.render.image_settings
        output.file_format, output.color_depth, output.exr_codec = "OPEN_EXR_MULTILAYER", "32", "NONE"
        scene.render.filepath, scene.frame_current = str(self._file), 0

    def device(self) -> Device:
        """Chosen at the first need, so that workers which only load models take none of a GPU's memory."""

        def trial_render() -> None:
            with _changed(bpy.context.scene.render, resolution_x=16, resolution_y=16):
                bpy.ops.render.render()

        if self._device is None:
            self._device = choose_device(self._wanted_device, lambda kind: gpus.switch_to(kind, trial_render))
        return self._device

    def take_no_shortcuts(self) -> None:
        """Cycles' default filter and light paths, and no denoiser: what quality is measured against."""
        cycles = bpy.context.scene.cycles
        bounces = ("max_bounces", "diffuse_bounces", "glossy_bounces", "transmission_bounces")
        for name in (*bounces, "caustics_reflective", "sample_clamp_indirect", "pixel_filter_type"):
            cycles.property_unset(name)
        cycles.use_denoising, self._softening = False, np.ones(1)

    def frame(self) -> Frame:
        passes = self._render()
        depth, parts = passes["Depth.Z"], passes.get("IndexMA.X")
        linear = np.stack([passes[f"Combined.{channel}"] for channel in "RGB"], axis=-1)
        return Frame(
            _developed(np.asarray(cv2.sepFilter2D(linear, -1, self._softening, self._softening), np.float32)),
            np.where(depth < _NOTHING_HIT, depth, np.float32(np.inf)),
            passes["IndexOB.X"].astype(np.uint16),
            None if parts is None else parts.astype(np.uint16),
        )

    def normals(self) -> NDArray[np.float32]:
        """A pass of their own: Cycles averages them over the samples, and only the first is central."""
        with _changed(bpy.context.view_layer, use_pass_normal=True):
            passes = self._render_centres()
        return np.stack([passes[f"Normal.{axis}"] for axis in "XYZ"], axis=-1)

    def mask_alone(self, thing: Any) -> Mask:
        others = [other for other in bpy.context.scene.objects if other.type == "MESH" and other != thing]
        for other in others:
            other.visible_camera = False
        passes = self._render_centres()
        for other in others:
            other.visible_camera = True
        return np.asarray(passes["IndexOB.X"] == thing.pass_index)

    def _render_centres(self) -> dict[str, NDArray[np.float32]]:
        with _changed(bpy.context.scene.cycles, samples=1, use_denoising=False):
            return self._render()

    def _render(self) -> dict[str, NDArray[np.float32]]:
        self.device()
        # Or a render that cannot be written would pass for the one before.
        self._file.unlink(missing_ok=True)
        # One uncompressed file of all passes; bproc.renderer.render goes through the compositor and PNG.
        bpy.ops.render.render(write_still=True)
        with OpenEXR.File(str(self._file), separate_channels=True) as file:
            return {name.partition(".")[2]: channel.pixels for name, channel in file.channels().items()}


@contextmanager
def _changed(settings: Any, **values: Any) -> Iterator[None]:
    before = {name: getattr(settings, name) for name in values}
    for name, value in values.items():
        setattr(settings, name, value)
    try:
        yield
    finally:
        for name, value in before.items():
            setattr(settings, name, value)


def _developed(linear: NDArray[np.float32]) -> Picture:
    """Plain sRGB, as film-like view transforms drain and shift the colours that may tell classes apart."""
    levels = (np.clip(np.nan_to_num(linear), 0, 1) * 65535 + 0.5).astype(np.uint16)
    return np.asarray(_srgb_table()[levels])


@cache
def _srgb_table() -> NDArray[np.uint8]:
    return np.asarray(np.round(to_srgb(np.linspace(0, 1, 65536)) * 255), np.uint8)
