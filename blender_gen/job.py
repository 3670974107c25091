"""The `generate` job: check everything, render what is missing, assemble the COCO file."""

import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from itertools import takewhile
from pathlib import Path
from typing import Any

from assets.sources import Asset, ModelFile
from blender_gen.catalogue import Catalogue, build_catalogue
from blender_gen.config import GenerateConfig
from blender_gen.labels.annotations import categories
from blender_gen.lens import make_lens
from blender_gen.placements import PLACEMENTS
from blender_gen.pool import Failure, Runner, Task
from blender_gen.survey import Survey
from cocoset.errors import JobError, UserError
from cocoset.files import check_writable, digest
from cocoset.progress import progress_bar
from cocoset.seeds import stream
from cocoset.store import ANNOTATIONS, Store, open_store

OpenRunner = Callable[[GenerateConfig, Catalogue], AbstractContextManager[Runner]]

_MAX_FAILURES = 10


def generate(config: GenerateConfig, out: Path, open_runner: OpenRunner) -> None:
    catalogue = checked_catalogue(config)
    check_writable(out)
    with open_runner(config, catalogue) as runner:
        surveys = survey(catalogue, runner)
        for target in catalogue.targets:
            if target.options.path:
                print(f"{target.class_name}: {surveys[target.asset].summary()}", flush=True)
        hashes = _hashes(catalogue, surveys)
        details = {"config": config.model_dump(mode="json"), "assets": hashes}
        with open_store(out.absolute(), _identity(config, catalogue, hashes), details) as store:
            try:
                failures = _render(config, store, runner)
            finally:
                # Whatever stopped the run, the images that are whole can be used.
                if done := sorted(store.completed()):
                    _assemble(config, catalogue, store, done)
    if failures:
        raise JobError(f"{len(failures)} images failed, with seed {config.seed}:\n" + "\n".join(failures[:3]))
    if unseen := _classes_never_seen(catalogue, store, done):
        print(f"No image shows {', '.join(unseen)}. Render more, or look with `check`.", file=sys.stderr)
    print(f"Wrote {out / ANNOTATIONS} (images: {len(done)})")


def checked_catalogue(config: GenerateConfig) -> Catalogue:
    """Every check that needs no Blender."""
    if config.placement not in PLACEMENTS:
        raise UserError(f"placement = '{config.placement}': use one of {', '.join(PLACEMENTS)}.")
    if config.placement != "floating" and config.camera.elevation[0] <= 0:
        raise UserError(
            f"camera.elevation = {list(config.camera.elevation)}: stay above 0 to look down at a surface."
        )
    if config.camera.K:
        (_, _, cx), (_, _, cy), _ = config.camera.K
        if not (0 <= cx < config.size[0] and 0 <= cy < config.size[1]):
            raise UserError(f"camera.K has its centre at ({cx}, {cy}), outside size = {list(config.size)}.")
    make_lens(config.camera.K, config.size, config.camera.distortion)
    catalogue = build_catalogue(config)
    if config.labels.keypoints and not any(target.options.keypoints for target in catalogue.targets):
        raise UserError("labels.keypoints is on, but no entry of `models` has `keypoints`.")
    return catalogue


def survey(catalogue: Catalogue, runner: Runner) -> dict[Asset, Survey]:
    """Load each of the user's models, HDRIs and pictures, so that a bad one stops the job at once."""
    tasks: list[Task] = [("survey", asset) for asset in catalogue.assets()]
    tasks += [("check_hdri", path) for path, _ in catalogue.hdris.everything()]
    tasks += [("check_picture", path) for path in catalogue.pictures()]
    surveys = {}
    with progress_bar("Checking models", len(tasks), leave=False, timed_only=True) as progress:
        for (_, subject), result in runner.run(tasks):
            if isinstance(result, Failure):
                name = (
                    getattr(subject.source, "path", subject.source) if isinstance(subject, Asset) else subject
                )
                raise UserError(f"{name} cannot be loaded. {result.reason.strip().splitlines()[-1]}")
            if isinstance(result, Survey):
                surveys[subject] = result
            progress.update()
    return surveys


def _render(config: GenerateConfig, store: Store, runner: Runner) -> list[str]:
    missing = sorted(set(range(config.images)) - store.completed())
    failures = []
    start = config.images - len(missing)
    with progress_bar("Rendering", config.images, start) as progress:
        for (_, index, _), result in runner.run(("make_image", index, store) for index in missing):
            if isinstance(result, Failure):
                failures.append(f"Image {index}: {result.reason}")
            if len(failures) == _MAX_FAILURES:
                break
            progress.update()
    return failures


def _assemble(config: GenerateConfig, catalogue: Catalogue, store: Store, done: list[int]) -> None:
    header = {"info": {"description": "cluttergen"}, "categories": categories(catalogue, config.labels)}
    store.assemble(header, done)
    if config.val_share:
        held_out = {
            index for index in done if stream(config.seed, index, "split").random() < config.val_share
        }
        store.assemble(header, sorted(set(done) - held_out), "train.json")
        store.assemble(header, sorted(held_out), "val.json")


def _classes_never_seen(catalogue: Catalogue, store: Store, done: list[int]) -> list[str]:
    unseen = {number: name for name, number in catalogue.class_ids.items()}
    for index in takewhile(lambda _: unseen, done):
        for annotation in store.record(index)["annotations"]:
            unseen.pop(annotation["category_id"], None)
    return list(unseen.values())


def _hashes(catalogue: Catalogue, surveys: dict[Asset, Survey]) -> dict[str, str]:
    """By path, in the order in which the config lists them."""
    models = {
        str(a.source.path): surveys[a].digest for a in catalogue.assets() if isinstance(a.source, ModelFile)
    }
    others: Iterable[Path] = [*catalogue.pictures(), *(path for path, _ in catalogue.hdris.everything())]
    return models | {str(path): digest([path]) for path in others}


def _identity(config: GenerateConfig, catalogue: Catalogue, hashes: dict[str, str]) -> dict[str, Any]:
    """All that decides what image N looks like. Files count by their contents, wherever they lie."""

    def without_paths(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: without_paths(item) for key, item in value.items() if not isinstance(item, Path)}
        return [without_paths(item) for item in value] if isinstance(value, list | tuple) else value

    settings = without_paths(config.model_dump(exclude={"images", "val_share", "models"}))
    models = {
        f"{number} {target.class_name}": without_paths(target.options.model_dump(exclude_defaults=True))
        for number, target in enumerate(catalogue.targets)
    }
    return {**settings, "models": models, "asset_hashes": list(hashes.values())}
