"""Everything that is tried before rendering, so that a bad key or file stops a job at once."""

from contextlib import closing
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from assets.distractors import FAMILIES
from assets.plugins import families
from assets.sources import Asset, Distractor, ModelFile
from blender_gen.catalogue import Catalogue, build_catalogue
from blender_gen.config import GenerateConfig
from blender_gen.devices import Device
from blender_gen.identity import Fingerprint, unchanged_files
from blender_gen.lens import make_lens
from blender_gen.placements.plugins import placements
from blender_gen.survey import Survey
from cocoset.errors import JobError, UserError
from cocoset.files import digest
from cocoset.progress import progress_bar
from cocoset.settings import check_name
from cocoset.workers.tasks import Failure, Runner, Task

_TRIED_VARIANTS = 8


@dataclass(frozen=True)
class Findings:
    device: Device
    surveys: dict[Asset, Survey]
    """Of the targets, at least."""
    files: dict[Path, Fingerprint]
    """The user's models, pictures and HDRIs, in the order in which the config lists them."""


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


def survey(catalogue: Catalogue, runner: Runner, out: Path | None = None) -> Findings:
    """Try the device and the user's files. Those that `out` was rendered from are only hashed."""
    models = {asset: asset.source.path for asset in catalogue.assets() if isinstance(asset.source, ModelFile)}
    pictures, hdris = catalogue.pictures(), [path for path, _ in catalogue.hdris.everything()]
    paths = [*models.values(), *pictures, *hdris]
    known = unchanged_files(out, paths) if out else {}
    skipped = {asset for asset in catalogue.distractors.everything() if models[asset] in known}
    tasks: list[Task] = [("device",)]
    tasks += [("survey", asset) for asset in catalogue.assets() if asset not in skipped]
    tasks += [("check_hdri", path) for path in hdris if path not in known]
    tasks += [("check_picture", path) for path in pictures if path not in known]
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
    for asset, path in models.items():
        if found := surveys.get(asset):
            known[path] = Fingerprint(found.digest, found.named_files)
    return Findings(device, surveys, {path: known.get(path) or Fingerprint(digest([path])) for path in paths})


def describe_targets(catalogue: Catalogue, surveys: dict[Asset, Survey]) -> None:
    for target in catalogue.targets:
        if target.options.path:
            print(f"{target.class_name}: {surveys[target.asset].summary()}", flush=True)


def _refusal(task: Task, failure: Failure) -> Exception:
    if len(task) == 1:
        return JobError(f"Blender does not start. If a GPU is at fault, use --device cpu.\n{failure.reason}")
    subject = task[1]
    name = getattr(subject.source, "path", subject.source) if isinstance(subject, Asset) else subject
    return UserError(f"{name} cannot be loaded. {failure.reason.strip().splitlines()[-1]}")
