"""Training examples: square crops at the working scale, turned, recoloured and distorted afresh each time."""

import copy
from typing import get_args

import numpy as np
import torch
from numpy.typing import NDArray

from cocoset.images import Picture
from cocoset.seeds import stream
from cocoset.workers.limits import usable_memory
from distort.config import Scene
from distort.context import Context, SceneObject
from distort.protocol import degrade
from train.config import TrainConfig
from train.examples.camera import vary_camera
from train.examples.decoded import Decoded, decode
from train.examples.example import IGNORED, Example, Thing
from train.examples.layering import layered
from train.examples.objects import vary_object
from train.examples.pool import Pool
from train.examples.surroundings import vary_surroundings
from train.examples.view import View, draw_view
from train.models.base import ModelSpec

_COARSE_SCALE = 0.7
_CACHE_BYTES = 2.4e9
_MAX_CACHE_SHARE_OF_MEMORY = 0.15


class Crops(torch.utils.data.Dataset):
    """Example N depends only on the seed, N, and the phase of the run: coarse, full or fine-tuning."""

    def __init__(self, config: TrainConfig, spec: ModelSpec, synthetic: Pool, real: Pool) -> None:
        self.config, self._spec, self._synthetic, self._real = config, spec, synthetic, real
        self._cache: dict[tuple[bool, int], Decoded] = {}
        self._room = min(_CACHE_BYTES, _MAX_CACHE_SHARE_OF_MEMORY * usable_memory())

    def shared_among(self, processes: int) -> "Crops":
        """A copy for one of so many processes on a machine, each of which keeps pictures in memory."""
        shared = copy.copy(self)
        shared._room /= processes
        return shared

    def __getitem__(self, key: tuple[int, float]) -> Example:
        """`key` is the example's number, and the share of the run that is done."""
        config, augment, rng = self.config, self.config.augment, stream(self.config.seed, key[0], "crop")
        is_real = rng.random() < self._real_share(key[1])
        decoded = self._decoded(is_real, int(rng.integers(len(self._real if is_real else self._synthetic))))
        # The chance is drawn here, so that a crop that stays clean needs no depth.
        distorts = config.distort is not None and rng.random() >= config.distort.clean_share
        depth = decoded.depth() if distorts else None
        side = self._side(key[1])
        view = self._view(rng, decoded, depth, side, is_real)
        if rng.random() < augment.layering and all(each.has_mask for each in decoded.objects):
            view = layered(rng, view, self._view(rng, decoded, depth, side, is_real))
        things = [thing for each in view.objects if (thing := each.thing())]
        picture = vary_camera(rng, view.picture, augment.photometric) if augment.photometric else view.picture
        return Example(
            self._distorted(rng, picture, decoded, view, things) if distorts else picture, things, rng
        )

    def _side(self, progress: float) -> int:
        coarse = max(64, round(self.config.crop * _COARSE_SCALE / 32) * 32)
        return coarse if progress < self.config.coarse_share else self.config.crop

    def _working_side(self, side: int) -> float:
        """An example of any side shows the same share of its picture."""
        return self._spec.working_side * side / self.config.crop

    def _real_share(self, progress: float) -> float:
        real, synthetic, share = len(self._real), len(self._synthetic), self.config.real_share
        if share == "pooled" or not (real and synthetic):
            share = real / (real + synthetic)
        return 1 if real and progress >= 1 - self.config.fine_tune_share else share

    def _decoded(self, is_real: bool, position: int) -> Decoded:
        """The first to be drawn stay in memory, as decoding a phone's photo takes longer than a step."""
        if (is_real, position) in self._cache:
            return self._cache[is_real, position]
        source = (self._real if is_real else self._synthetic)[position]
        decoded = decode(source, self._spec.working_side * max(1, self.config.augment.scale[1] ** 0.5))
        if decoded.nbytes <= self._room:
            self._cache[is_real, position], self._room = decoded, self._room - decoded.nbytes
        return decoded

    def _view(
        self,
        rng: np.random.Generator,
        decoded: Decoded,
        depth: NDArray[np.float32] | None,
        side: int,
        is_real: bool,
    ) -> View:
        augment = self.config.augment
        view = draw_view(rng, decoded, depth, side, self._working_side(side), augment)
        if is_real or not all(each.has_mask for each in decoded.objects):
            return view
        view = vary_surroundings(rng, view, augment.surroundings)
        for each in view.objects:
            if augment.per_target and rng.random() < 0.8:
                vary_object(rng, view.picture, each.bitmap, augment.per_target)
        return view

    def _distorted(
        self, rng: np.random.Generator, picture: Picture, decoded: Decoded, view: View, things: list[Thing]
    ) -> Picture:
        assert self.config.distort
        image, classes = decoded.sample.image, self._spec.classes
        context = Context(
            view.depth,
            [
                SceneObject(classes[each.class_number], each.bitmap > 0)
                for each in things
                if each.class_number != IGNORED
            ],
            image["scene"] if image.get("scene") in get_args(Scene) else "unknown",
            image.get("light") if "render_file" in image else None,
            diagonal=self._working_side(len(picture)) * 2**0.5,
            metric=not image.get("depth_is_relative"),
        )
        return degrade(picture, context, self.config.distort.model_copy(update={"clean_share": 0}), rng)[0]
