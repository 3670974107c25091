"""The `distort` job: check everything, distort what is missing, assemble the COCO file."""

import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from cocoset.coco import Dataset, spool_dataset
from cocoset.damage import discard_damaged
from cocoset.errors import UserError
from cocoset.files import write_json
from cocoset.samples import Sample
from cocoset.settings import Seed
from cocoset.splits import stored_splits
from cocoset.store import ANNOTATIONS, MANIFEST, Store, open_store
from cocoset.workers.options import WorkerOptions
from cocoset.workers.tally import follow
from cocoset.workers.tasks import Recipe
from distort.config import DistortConfig, Scene
from distort.datasets.depth_files import DepthFile, DepthOptions, find_depth
from distort.datasets.samples import object_annotations, read_context
from distort.datasets.summary import ratio_table
from distort.datasets.task import Task, Worker
from distort.motion.classes import plain
from distort.protocol import MAX_SIDE

Estimator = Callable[[str, Path], None]
"""Given a model's name and a JSON file of [picture, output] pairs, writes each one's inverse depth."""

_RECIPE = Recipe(Worker, typical_bytes=2**30, timeout=1800)
_ESTIMATES = "estimated"
_REMEDIES = {
    "depth": "Give --depth or --depth-model.",
    "metric depth": "Give --depth with files in metres: inverse and estimated depth have no scale.",
    "objects": "Choose another distortion, or leave out the images that have no annotations.",
}


class JobConfig(DistortConfig):
    seed: Seed = 0
    """With an image's number, it decides that image's distortion."""
    scene: Scene | None = None
    """Overrides what the images' entries say. Indoor scenes get no weather."""
    depth: DepthOptions = DepthOptions()
    """Where depth comes from, for images whose entries name none or to replace theirs."""


def distort_dataset(
    source: Path, out: Path, config: JobConfig, estimate: Estimator, workers: WorkerOptions
) -> None:
    dataset, out = spool_dataset(source.absolute()), out.absolute()
    for folder in filter(None, (dataset.path.parent, dataset.samples[0].folder, config.depth.folder)):
        if out.resolve().is_relative_to(folder.resolve()):
            raise UserError(
                f"--out {out} lies in {folder}, which distort only reads. Choose a folder outside it."
            )
    tasks = _Tasks(dataset, config, out / _ESTIMATES)
    _check(tasks, config, out / _ESTIMATES)
    _warn(dataset, tasks, config)
    settings = config.model_dump(mode="json", exclude={"plugins": {"__all__": {"path"}}})
    identity = {"source": dataset.fingerprint(), **settings}
    with (
        workers.open(_RECIPE, len(tasks)) as runner,
        open_store(out, identity, {"source": str(dataset.path)}) as store,
    ):
        discard_damaged(store)
        done = store.completed()
        if config.depth.model:
            _estimate(tasks.excluding(done), config.depth.model, out / _ESTIMATES, estimate)
        results = runner.run(("commit", task, store) for task in tasks.excluding(done))
        if failure := follow("Distorting", results, len(tasks), len(done), _name, config.seed):
            if store.completed():
                _assemble(dataset, tasks.indices, store)
            raise failure
        shutil.rmtree(out / _ESTIMATES, ignore_errors=True)
        _assemble(dataset, tasks.indices, store)
        print(ratio_table(store.record(index)["image"]["distortions"] for index in tasks.indices))
    print(f"{len(tasks)} images in {out / ANNOTATIONS}")


class _Tasks:
    """One task for each image, made when it is asked for so that none is held."""

    def __init__(self, dataset: Dataset, config: JobConfig, estimates: Path) -> None:
        self.indices = _indices(dataset.samples)
        self._dataset, self._config, self._estimates = dataset, config, estimates
        self._depth_at = find_depth(dataset.samples, config.depth)

    def __len__(self) -> int:
        return len(self.indices)

    def __iter__(self) -> Iterator[Task]:
        return self.excluding(set())

    def excluding(self, done: set[int]) -> Iterator[Task]:
        config, class_names = self._config, self._dataset.class_names
        for position, (index, sample) in enumerate(zip(self.indices, self._dataset.samples, strict=True)):
            if index in done:
                continue
            depth = self._depth_at(position)
            if depth is None and config.depth.model:
                depth = DepthFile(self._estimates / f"{index:06d}.tiff", inverse=True, metric=False)
            yield Task(index, sample, depth, class_names, config, config.seed, config.scene)


def _indices(samples: Sequence[Sample]) -> list[int]:
    """Renders keep their numbers, so a shard or a split gets what the whole dataset would."""
    stems = (Path(sample.image.get("render_file") or "").stem for sample in samples)
    numbers = [int(stem) for stem in stems if stem.isdecimal()]
    return numbers if len(set(numbers)) == len(samples) else list(range(len(samples)))


def _check(tasks: _Tasks, config: JobConfig, estimates: Path) -> None:
    for task in tasks:
        entry = task.sample.image
        if max(entry["width"], entry["height"]) > MAX_SIDE:
            raise UserError(
                f"{entry['file_name']} is {entry['width']}x{entry['height']}. "
                f"The limit is {MAX_SIDE} pixels a side."
            )
        metric, objects = bool(task.depth and task.depth.metric), bool(object_annotations(task.sample))
        if config.only and (need := config.effect(config.only).lacks(bool(task.depth), metric, objects)):
            raise UserError(
                f"{config.only} needs {need}, and {entry['file_name']} has none. {_REMEDIES[need]}"
            )
    # A wrong depth option must show before the folder is tied to it.
    trial = next((task for task in tasks if task.depth and task.depth.path.parent != estimates), None)
    if trial:
        read_context(trial.sample, trial.class_names, trial.depth)


def _warn(dataset: Dataset, tasks: _Tasks, config: JobConfig) -> None:
    without = sum(task.depth is None for task in tasks)
    if without and not config.only:
        print(
            f"{without} of {len(tasks)} images have no depth. For them local blurs fall back to global ones, "
            f"and weather to a random global distortion. {_REMEDIES['depth']}",
            file=sys.stderr,
        )
    known = {plain(name) for name in dataset.class_names.values()}
    if strangers := [name for name in config.classes if plain(name) not in known]:
        print(f"classes: the dataset has no class named {', '.join(strangers)}.", file=sys.stderr)


def _estimate(tasks: Iterable[Task], model: str, folder: Path, estimate: Estimator) -> None:
    pairs = [
        [str(task.sample.file("render_file") or task.sample.file()), str(path)]
        for task in tasks
        if task.depth and (path := task.depth.path).parent == folder and not path.exists()
    ]
    if not pairs:
        return
    folder.mkdir(exist_ok=True)
    listing = folder / "pictures.json"
    write_json(listing, pairs)
    try:
        estimate(model, listing)
    finally:
        listing.unlink()
        # A model that never ran, such as a misspelt one, must not tie the folder to its name.
        if not any(folder.iterdir()) and not Store(folder.parent).completed():
            folder.rmdir()
            (folder.parent / MANIFEST).unlink()


def _name(call: tuple[str, Task, Store]) -> str:
    _, task, _ = call
    return f"{task.index} ({task.sample.image['file_name']})"


def _assemble(dataset: Dataset, indices: list[int], store: Store) -> None:
    splits = {}
    for file, names in stored_splits(dataset).items():
        numbered = zip(indices, dataset.samples, strict=True)
        splits[file] = {index for index, sample in numbered if sample.image["file_name"] in names}
    done = store.completed()
    store.assemble(dataset.header, (index for index in indices if index in done), splits=splits)
