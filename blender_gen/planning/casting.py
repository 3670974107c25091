"""Which objects are in a scene, and at what size, before any has a place."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from assets.distractors import LOOKALIKES
from assets.model import Floats
from assets.plugins import families
from assets.sources import Asset, Distractor, Marker
from assets.textures.palette import pick
from blender_gen.catalogue import Catalogue
from blender_gen.config import Distractors, GenerateConfig
from blender_gen.geometry import rigid
from blender_gen.plan import Look, Placed
from blender_gen.planning import looks
from blender_gen.planning.draws import evenly, log_uniform, variant
from cocoset.plugins import Plugin

if TYPE_CHECKING:
    from assets.shape import Shape

ShapeOf = Callable[[Asset], "Shape"]

_SIZE_RATIO_IN_ONE_SCENE = 6


@dataclass(frozen=True, eq=False)
class Actor:
    asset: Asset
    shape: "Shape"
    scale: float
    look: Look
    target: int | None = None
    upright: float = 0.6
    max_tilt: float = 180
    mimics_target: bool = False

    @property
    def size(self) -> float:
        """Its longest side, in metres."""
        return self.shape.longest * self.scale

    def points(self, rotation: Floats) -> Floats:
        """Its hull in metres, turned about its centre."""
        return np.asarray((self.shape.hull - self.shape.centre) @ (self.scale * rotation.T))

    def at(self, rotation: Floats, centre: Floats) -> Placed:
        pose = rigid(rotation, centre - rotation @ self.shape.centre * self.scale)
        return Placed(self.asset, self.scale, pose, self.look, self.target)


@dataclass(frozen=True)
class Cast:
    actors: list[Actor]
    """Targets first."""
    size: float
    """Of a typical target here. Every other length in the scene follows it."""


def draw_targets(
    rng: np.random.Generator, config: GenerateConfig, catalogue: Catalogue, shape_of: ShapeOf
) -> Cast:
    models = catalogue.targets
    per_class = Counter(model.class_name for model in models)
    weights = np.array([model.options.frequency / per_class[model.class_name] for model in models])
    shapes = [shape_of(model.asset) for model in models]
    own_sizes = [shape.longest * shape.metres_per_unit for shape in shapes]
    sizes = np.log([np.mean(m.options.size or own) for m, own in zip(models, own_sizes, strict=True)])
    # A screw would be a speck beside a chair, so each scene holds the targets near one target's size.
    lead = rng.choice(len(models), p=weights / weights.sum())
    weights *= np.abs(sizes - sizes[lead]) <= np.log(_SIZE_RATIO_IN_ONE_SCENE)
    actors = []
    for number in evenly(rng, weights, rng.integers(*config.targets.count, endpoint=True)):
        options, whole = models[number].options, shapes[number]
        scale = log_uniform(rng, options.size) / whole.longest if options.size else whole.metres_per_unit
        absent = sorted(part for part, chance in options.optional_parts.items() if rng.random() < chance)
        asset = replace(models[number].asset, absent_parts=tuple(absent))
        look = looks.target_look(rng, options)
        actors.append(Actor(asset, shape_of(asset), scale, look, number, options.upright, options.max_tilt))
    return Cast(actors, float(np.exp(np.average(sizes, weights=weights))))


def add_distractors(
    rng: np.random.Generator,
    index: int,
    cast: Cast,
    config: Distractors,
    catalogue: Catalogue,
    shape_of: ShapeOf,
    plugins: tuple[Plugin, ...],
) -> Cast:
    names = config.families or list(families(plugins))
    actors = []
    for _ in range(rng.integers(*config.count, endpoint=True)):
        size = cast.size * log_uniform(rng, config.size)
        asset, hard = catalogue.distractors.draw(rng, config.builtin_weight, index), False
        look = looks.distractor_look(rng, recolour=asset is None or rng.random() < 0.3)
        if asset is None:
            source = Distractor(pick(rng, names), variant(rng, index, at_once=4, every=40), plugins)
            asset, hard = Asset(source), rng.random() < config.hard_negatives
            if hard:
                size = cast.size * rng.uniform(0.7, 1.3)
                model = pick(rng, catalogue.targets).asset
                if isinstance(model.source, Marker) and rng.random() < 0.7:
                    asset = Asset(replace(source, family=pick(rng, LOOKALIKES)))
                elif len(colours := shape_of(model).colours):
                    asset = Asset(replace(source, variant=source.variant // 3), repaint="main")
                    look = looks.look_in_colour(rng, tuple(pick(rng, list(colours))))
        shape = shape_of(asset)
        actors.append(Actor(asset, shape, size / shape.longest, look, mimics_target=hard))
    return replace(cast, actors=cast.actors + actors)
