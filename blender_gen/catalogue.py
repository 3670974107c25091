"""The targets and the user's assets that a config stands for, found on disk."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from assets import finding
from assets.environments import scene_of
from assets.markers import INKS
from assets.sources import Asset, Marker, ModelFile, TextureSet
from blender_gen.config import Folder, GenerateConfig, HdriFolder, ModelFolder, Target, TargetOptions
from cocoset.dataset import name_key
from cocoset.errors import UserError
from cocoset.images import PICTURE_SUFFIXES
from distort.config import Scene

T = TypeVar("T")
F = TypeVar("F", bound=Folder)

_WINDOW, _SLIDE, _STRIDE = 100, 2, 15_485_863


@dataclass(frozen=True)
class Shelves(Generic[T]):
    """The user's folders of one kind of asset, each with its weight."""

    folders: list[list[T]]
    weights: list[float]

    def draw(self, rng: np.random.Generator, builtin_weight: float, index: int | None = None) -> T | None:
        """None stands for a built-in asset.

        With an image's `index`, a large folder offers a window that slides on from image to image, so that
        a scene mostly reuses what the last one loaded.
        """
        weights = np.array([*self.weights, builtin_weight])
        chosen = rng.choice(len(weights), p=weights / weights.sum())
        if chosen == len(self.folders):
            return None
        folder = self.folders[chosen]
        if index is None or len(folder) <= _WINDOW:
            return folder[rng.integers(len(folder))]
        # A prime stride scatters the window over the folder, whose neighbours tend to be alike.
        return folder[(int(rng.integers(_WINDOW)) + _SLIDE * index) * _STRIDE % len(folder)]

    def everything(self) -> list[T]:
        return [item for folder in self.folders for item in folder]


@dataclass(frozen=True)
class TargetModel:
    class_name: str
    asset: Asset
    options: Target


@dataclass(frozen=True)
class Catalogue:
    targets: list[TargetModel]
    distractors: Shelves[Asset]
    hdris: Shelves[tuple[Path, Scene]]
    """Each with its scene type."""
    textures: Shelves[TextureSet]
    photos: Shelves[Path]

    @cached_property
    def class_ids(self) -> dict[str, int]:
        names = dict.fromkeys(target.class_name for target in self.targets)
        return {name: number for number, name in enumerate(names, 1)}

    def pictures(self) -> list[Path]:
        """The files that are not models, HDRIs aside."""
        maps = [path for textures in self.textures.everything() for path in vars(textures).values()]
        labels = [target.options.label for target in self.targets]
        return list(dict.fromkeys(filter(None, [*maps, *labels, *self.photos.everything()])))

    def assets(self) -> list[Asset]:
        """Those that must load before rendering starts: every one that holds something of the user's."""
        reduced = [
            replace(target.asset, absent_parts=tuple(sorted(target.options.optional_parts)))
            for target in self.targets
        ]
        return list(
            dict.fromkeys([*(t.asset for t in self.targets), *reduced, *self.distractors.everything()])
        )


def build_catalogue(config: GenerateConfig) -> Catalogue:
    entries = config.models or [Target.model_validate({"marker": ink}) for ink in INKS]
    targets = _one_spelling([target for entry in entries for target in _targets(entry, config)])
    target_files = {target.options.path.resolve() for target in targets if target.options.path}

    def models(folder: ModelFolder) -> list[Asset]:
        # An unlabelled copy of a target would teach the detector to miss it.
        others = [path for path in finding.find_models(folder.path) if path.resolve() not in target_files]
        if not others:
            raise UserError(f"distractors.models: {folder.path} holds only the targets themselves.")
        return [Asset(ModelFile(path, folder.units, folder.up)) for path in others]

    def hdris(folder: HdriFolder) -> list[tuple[Path, Scene]]:
        files = finding.find_files(folder.path, finding.HDRI_SUFFIXES, "an HDRI")
        return [(path, folder.scene or scene_of(path)) for path in files]

    backgrounds = config.backgrounds
    catalogue = Catalogue(
        targets,
        _shelves("distractors", config.distractors.models, config.distractors.builtin_weight, models),
        _shelves("lighting", config.lighting.hdris, config.lighting.builtin_weight, hdris),
        _shelves(
            "surfaces",
            config.surfaces.textures,
            config.surfaces.builtin_weight,
            lambda folder: finding.find_texture_sets(folder.path),
        ),
        _shelves(
            "backgrounds",
            backgrounds.photos,
            backgrounds.pattern_weight + backgrounds.hdri_weight,
            lambda folder: finding.find_files(folder.path, PICTURE_SUFFIXES, "a photo"),
        ),
    )
    for picture in catalogue.pictures():
        finding.check_picture_header(finding.find_files(picture, PICTURE_SUFFIXES, "a picture")[0])
    return catalogue


def _targets(entry: Target, config: GenerateConfig) -> list[TargetModel]:
    shared = TargetOptions.model_fields.keys() - entry.model_fields_set
    options = entry.model_copy(update={key: getattr(config.targets, key) for key in shared})

    def target(name: str, source: ModelFile | Marker, **changes: Any) -> TargetModel:
        repaint: Any = "all" if options.material else "none"
        asset = Asset(source, repaint, worn=options.wear[1] > 0, label_parts=config.labels.parts)
        return TargetModel(options.name or name, asset, options.model_copy(update=changes))

    if options.marker:
        return [target(options.marker, Marker(options.marker, options.label))]
    assert options.path
    files = finding.find_models(options.path)
    return [
        target(name, ModelFile(path, options.units, options.up, tuple(options.ignore_parts)), path=path)
        for path, name in zip(files, finding.class_names(files), strict=True)
    ]


def _one_spelling(targets: list[TargetModel]) -> list[TargetModel]:
    """Classes match by name in any letter case, so Mug.obj and mug.ply are one class."""
    spellings: dict[str, str] = {}
    return [
        replace(t, class_name=spellings.setdefault(name_key(t.class_name), t.class_name)) for t in targets
    ]


def _shelves(
    section: str, folders: Sequence[F], builtin_weight: float, find: Callable[[F], list[T]]
) -> Shelves[T]:
    weights = [folder.weight for folder in folders]
    if builtin_weight + sum(weights) == 0:
        raise UserError(f"{section}: every weight is 0, which leaves nothing to draw from.")
    return Shelves([find(folder) for folder in folders], weights)
