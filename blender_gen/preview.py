"""The `generate --preview` job: a run's first images as a labelled sheet, and what the rest would cost."""

import math
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from tqdm import tqdm

from blender_gen.catalogue import Catalogue
from blender_gen.config import GenerateConfig
from blender_gen.identity import conflict
from blender_gen.job import beside, default_workers
from blender_gen.pool import open_pool
from blender_gen.preflight import checked_catalogue, describe_targets, survey
from blender_gen.trial import Trial
from cocoset import masks
from cocoset.errors import JobError, UserError
from cocoset.files import check_writable, make_writable_folder
from cocoset.images import Picture, read_picture, write_picture
from cocoset.overlay import Outline, contact_sheet, draw_overlay
from cocoset.shards import shard_indices
from cocoset.store import Store, file_keys
from cocoset.workers.local import LocalPool
from cocoset.workers.options import WorkerOptions
from cocoset.workers.scratch import scratch_folder
from cocoset.workers.tasks import Failure, Task

_FEWEST, _MOST = 4, 12
_SECONDS = 22
"""Past the fewest images, none is begun that would end later than this."""
_MAX_SAMPLES = 6e6
"""In one picture. A dearer one is previewed at a smaller size."""
_MIN_SHRUNK_SIDE = 128
_TILE_SIDE = 512


@dataclass(frozen=True)
class Preview:
    sheet: Path
    images: int
    """Those that the run has yet to make, which the estimates are for."""
    seconds: float
    disk_bytes: float


def preview(
    config: GenerateConfig, out: Path, workers: WorkerOptions, device: str = "auto", shard: str | None = None
) -> Preview:
    """Writes OUT.preview.jpg, and nothing in `out`. It renders on this machine, whatever the scheduler."""
    started, sheet = time.monotonic(), beside(out, "preview.jpg")
    if not (wanted := shard_indices(config.images, shard)):
        raise UserError(f"--shard {shard} holds none of the {config.images} images. Preview another.")
    catalogue, size = checked_catalogue(config), _affordable_size(config)
    check_writable(sheet.parent)
    local = replace(workers, scheduler=None)
    with scratch_folder() as folder, open_pool(config, catalogue, len(wanted), local, device) as pool:
        assert isinstance(pool, LocalPool)
        found = survey(catalogue, pool, out)
        describe_targets(catalogue, found.surveys)
        print(f"Previewing on {found.device}", flush=True)
        if reason := conflict(config, catalogue, found.files, out):
            print(f"{reason} Without --preview, this command will be refused.", file=sys.stderr)
        start_up, store, limit = time.monotonic() - started, Store(folder), default_workers(found.device)
        trials = _try_images(pool, wanted, size, store, limit, started + _SECONDS)
        tiles = [_tile(store, index, catalogue) for index in sorted(trials)]
        image_bytes = mean(_bytes(store, index, bool(config.val_share)) for index in trials)
    make_writable_folder(sheet.parent)
    write_picture(sheet, contact_sheet(tiles, math.ceil(math.sqrt(len(tiles)))))

    left = len(wanted) - (0 if reason else sum(index in wanted for index in Store(out).completed()))
    at_once = pool.size if workers.workers else min(pool.size, limit or pool.size)
    growth = math.prod(config.size) / math.prod(size)
    seconds = start_up + _seconds(list(trials.values()), math.ceil(left / at_once), growth)
    result = Preview(sheet, left, seconds, left * image_bytes * growth)
    print(f"Wrote {sheet} (images: {len(tiles)})")
    _report(result, at_once, out)
    if growth > 1:
        print(f"That is a rough figure, scaled up from a preview at {size[0]}x{size[1]}.")
    return result


def _affordable_size(config: GenerateConfig) -> tuple[int, int]:
    width, height = config.size
    samples = width * height * config.render.tier_samples * (2 if config.labels.flow else 1)
    scale = min(1, max(math.sqrt(_MAX_SAMPLES / samples), _MIN_SHRUNK_SIDE / min(width, height)))
    return round(width * scale), round(height * scale)


def _try_images(
    pool: LocalPool,
    wanted: Sequence[int],
    size: tuple[int, int],
    store: Store,
    limit: int | None,
    deadline: float,
) -> dict[int, Trial]:
    trials: dict[int, Trial] = {}

    def tasks() -> Iterator[Task]:
        for number, index in enumerate(wanted[:_MOST]):
            slowest = max((trial.planning + trial.shooting for trial in trials.values()), default=0)
            if number >= _FEWEST and time.monotonic() + slowest > deadline:
                return
            yield "try_image", index, store, size

    for (_, index, *_), result in pool.run(tasks(), limit):
        if isinstance(result, Failure):
            raise JobError(f"Image {index} failed: {result.reason}")
        trials[index] = result
    return trials


def _seconds(trials: list[Trial], rounds: int, growth: float) -> float:
    """For one worker to make so many images. Its first few build the assets that all the others reuse."""
    warm = [trial for trial in trials if not trial.first] or trials
    building = sum(trial.building for trial in trials) / sum(trial.first for trial in trials)
    return building + rounds * mean(trial.planning + trial.shooting * growth for trial in warm)


def _bytes(store: Store, index: int, split: bool) -> int:
    """Its files, and its record, which each COCO file that lists it repeats."""
    image = store.record(index)["image"]
    files = [store.folder / image[key] for key in file_keys(image)] + [store.record_path(index)] * (2 + split)
    return sum(file.stat().st_size for file in files)


def _report(result: Preview, workers: int, out: Path) -> None:
    hours, minutes = divmod(round(result.seconds / 60), 60)
    duration = f"{hours} h {minutes} min" if hours else f"{minutes} min"
    if result.seconds < 120:
        duration = f"{result.seconds:.0f} s"
    space = tqdm.format_sizeof(result.disk_bytes, "B")
    print(f"Estimate for {result.images:,} images on this machine (workers: {workers}): {duration}, {space}")
    free = shutil.disk_usage(out if out.exists() else result.sheet.parent).free
    if result.disk_bytes > free:
        print(f"{out} has room for only {tqdm.format_sizeof(free, 'B')}.", file=sys.stderr)


def _tile(store: Store, index: int, catalogue: Catalogue) -> Picture:
    """The picture to train on, with its targets outlined, under its number and its distortions."""
    record, names = store.record(index), list(catalogue.class_ids)
    picture = read_picture(store.folder / record["image"]["file_name"])
    scale = _TILE_SIDE / max(picture.shape[:2])
    size = max(1, round(picture.shape[1] * scale)), max(1, round(picture.shape[0] * scale))
    outlines = []
    for each in record["annotations"]:
        if not each["iscrowd"]:
            mask = cv2.resize(masks.decode(each["segmentation"]).astype(np.float32), size) > 0.5
            outlines.append(Outline(mask, names[each["category_id"] - 1], each["category_id"] - 1))
    shown = draw_overlay(
        np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8), outlines
    )
    tile = Image.fromarray(np.pad(shown, ((22, 2), (2, 2), (0, 0)), constant_values=255))
    distortions = " + ".join(each["name"] for each in record["image"]["distortions"]) or "clean"
    ImageDraw.Draw(tile).text((4, 3), f"{index}: {distortions}", "black", ImageFont.load_default(14))
    return np.asarray(tile)
