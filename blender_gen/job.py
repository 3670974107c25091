"""The `generate` job: check everything, render what is missing, assemble the COCO file."""

import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from itertools import takewhile
from pathlib import Path

from blender_gen.catalogue import Catalogue
from blender_gen.config import GenerateConfig
from blender_gen.devices import Device
from blender_gen.identity import details, identity
from blender_gen.labels.annotations import categories
from blender_gen.preflight import checked_catalogue, describe_targets, survey
from cocoset.damage import discard_damaged
from cocoset.errors import JobError
from cocoset.files import check_writable
from cocoset.shards import drawn_splits, shard_indices
from cocoset.store import ANNOTATIONS, INFO, Store, open_store
from cocoset.workers.tally import follow
from cocoset.workers.tasks import Runner

OpenRunner = Callable[[GenerateConfig, Catalogue, int], AbstractContextManager[Runner]]
"""The last argument is the number of images."""

_DEFAULT_GPU_WORKERS = 4
"""Each holds its own scene in the GPU's memory."""


def generate(config: GenerateConfig, out: Path, open_runner: OpenRunner, shard: str | None = None) -> None:
    wanted = shard_indices(config.images, shard)
    catalogue = checked_catalogue(config)
    check_writable(out)
    with open_runner(config, catalogue, len(wanted)) as runner:
        found = survey(catalogue, runner, out)
        describe_targets(catalogue, found.surveys)
        print(f"Rendering on {found.device}", flush=True)
        noted = details(config, found.files, shard)
        with open_store(out.absolute(), identity(config, catalogue, found.files), noted) as store:
            redone = discard_damaged(store)
            try:
                failure = _render({*wanted, *redone}, config.seed, store, runner, found.device)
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


def default_workers(device: Device) -> int | None:
    return _DEFAULT_GPU_WORKERS if device.gpus else None


def beside(out: Path, ending: str) -> Path:
    """OUT.ENDING. A file inside the folder would make it another's, which a run refuses to write to."""
    return Path(f"{os.path.abspath(out)}.{ending}")  # noqa: PTH100 (resolving would follow a link elsewhere)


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
