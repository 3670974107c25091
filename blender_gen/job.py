"""The `generate` job: check everything, render what is missing, assemble the COCO file."""

import json
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, closing
from itertools import product, takewhile
from pathlib import Path
from typing import Any

from assets.distractors import FAMILIES
from assets.plugins import Distractor, families
from assets.sources import Asset, ModelFile
from blender_gen.catalogue import Catalogue, build_catalogue
from blender_gen.config import GenerateConfig
from blender_gen.devices import Device
from blender_gen.labels.annotations import categories
from blender_gen.lens import make_lens
from blender_gen.placements.plugins import placements
from blender_gen.survey import Survey
from cocoset.damage import discard_damaged
from cocoset.errors import JobError, UserError
from cocoset.files import check_writable, digest
from cocoset.progress import progress_bar
from cocoset.settings import check_name
from cocoset.shards import drawn_splits, shard_indices
from cocoset.store import ANNOTATIONS, INFO, Store, open_store, read_manifest
from cocoset.workers.tally import follow
from cocoset.workers.tasks import Failure, Runner, Task

OpenRunner = Callable[[GenerateConfig, Catalogue, int], AbstractContextManager[Runner]]
"""The last argument is the number of images."""

_DEFAULT_GPU_WORKERS = 4
"""Each holds its own scene in the GPU's memory."""
_TRIED_VARIANTS = 8


def generate(config: GenerateConfig, out: Path, open_runner: OpenRunner, shard: str | None = None) -> None:
    wanted = shard_indices(config.images, shard)
    catalogue = checked_catalogue(config)
    check_writable(out)
    with open_runner(config, catalogue, len(wanted)) as runner:
        surveys, device = survey(catalogue, runner)
        describe_targets(catalogue, surveys)
        print(f"Rendering on {device}", flush=True)
        hashes = _hashes(catalogue, surveys)
        details = {"config": config.model_dump(mode="json"), "assets": hashes}
        identity = _identity(config, catalogue, hashes)
        with open_store(out.absolute(), identity, details | ({"shard": shard} if shard else {})) as store:
            redone = discard_damaged(store)
            try:
                failure = _render({*wanted, *redone}, config.seed, store, runner, device)
            finally:
                # Whatever stopped the run, the images that are whole can be used.
                if (done := sorted(store.completed())) or not wanted:
                    header = {"info": INFO, "categories": categories(catalogue, config.labels)}
                    store.assemble(header, done, splits=drawn_splits(done, config.seed, config.val_share))
    if failure:
        raise failure
    if done and (unseen := _classes_never_seen(catalogue, store, done)):
        print(f"No image shows {', '.join(unseen)}. Render more, or look with `check`.", file=sys.stderr)
    print(f"Wrote {out / ANNOTATIONS} (images: {len(done)})")


def checked_catalogue(config: GenerateConfig) -> Catalogue:
    """Every check that needs no Blender."""
    check_name("placement", config.placement, placements(config.plugins))
    known = families(config.plugins)
    for family in config.distractors.families:
        check_name("distractors.families", family, known)
    # A mistake that showed only mid-run would cost the dataset, since mending it changes the identity.
    for family, variant in product([name for name in known if name not in FAMILIES], range(_TRIED_VARIANTS)):
        Distractor(family, variant, tuple(config.plugins)).build()
    if config.placement in ("resting", "dropped") and config.camera.elevation[0] <= 0:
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


def survey(catalogue: Catalogue, runner: Runner) -> tuple[dict[Asset, Survey], Device]:
    """Try the device and each of the user's models, HDRIs and pictures, so that a bad one stops the job."""
    tasks: list[Task] = [("device",), *(("survey", asset) for asset in catalogue.assets())]
    tasks += [("check_hdri", path) for path, _ in catalogue.hdris.everything()]
    tasks += [("check_picture", path) for path in catalogue.pictures()]
    surveys, device = {}, Device()
    with (
        progress_bar("Checking models", len(tasks), leave=False, timed_only=True) as progress,
        closing(runner.run(tasks)) as results,
    ):
        for task, result in results:
            if isinstance(result, Failure):
                raise _refusal(task, result)
            if isinstance(result, Survey):
                surveys[task[1]] = result
            elif isinstance(result, Device):
                device = result
            progress.update()
    return surveys, device


def describe_targets(catalogue: Catalogue, surveys: dict[Asset, Survey]) -> None:
    for target in catalogue.targets:
        if target.options.path:
            print(f"{target.class_name}: {surveys[target.asset].summary()}", flush=True)


def default_workers(device: Device) -> int | None:
    return _DEFAULT_GPU_WORKERS if device.gpus else None


def beside(out: Path, ending: str) -> Path:
    """OUT.ENDING. A file inside the folder would make it another's, which a run refuses to write to."""
    return Path(f"{os.path.abspath(out)}.{ending}")  # noqa: PTH100 (resolving would follow a link elsewhere)


def conflict(config: GenerateConfig, catalogue: Catalogue, surveys: dict[Asset, Survey], out: Path) -> str:
    """How the images that are already in `out` differ from this config's. Empty if they do not."""
    if not (manifest := read_manifest(out)) or not Store(out).completed():
        return ""
    ours = json.loads(json.dumps(_identity(config, catalogue, _hashes(catalogue, surveys))))
    keys = [key for key in manifest["identity"] | ours if manifest["identity"].get(key) != ours.get(key)]
    return f"{out} was made with a config that differs in {', '.join(keys)}." if keys else ""


def _refusal(task: Task, failure: Failure) -> Exception:
    if len(task) == 1:
        return JobError(f"Blender does not start. If a GPU is at fault, use --device cpu.\n{failure.reason}")
    subject = task[1]
    name = getattr(subject.source, "path", subject.source) if isinstance(subject, Asset) else subject
    return UserError(f"{name} cannot be loaded. {failure.reason.strip().splitlines()[-1]}")


def _render(wanted: set[int], seed: int, store: Store, runner: Runner, device: Device) -> JobError | None:
    done = store.completed()
    # Gaps come last, so that images which failed before cannot stop the run ahead of the new ones.
    reached = max(done, default=0)
    missing = sorted(wanted - done, key=lambda index: (index < reached, index))
    tasks = (("make_image", index, store) for index in missing)
    results = runner.run(tasks, default_workers(device))
    return follow("Rendering", results, len(wanted), len(wanted & done), lambda task: str(task[1]), seed)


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
    if config.render.quality == "standard":
        # The samples say it all, as they do in datasets that name no tier.
        del settings["render"]["quality"]
    models = {
        f"{number} {target.class_name}": without_paths(target.options.model_dump(exclude_defaults=True))
        for number, target in enumerate(catalogue.targets)
    }
    return {**settings, "models": models, "asset_hashes": list(hashes.values())}
