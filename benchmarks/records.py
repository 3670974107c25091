"""Time and memory of assembling, checking and merging: ./run python -m benchmarks.records [SIZE]..."""

import argparse
import json
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

from cocoset import masks
from cocoset.check import check_dataset
from cocoset.images import write_array, write_depth, write_picture
from cocoset.merge import merge_datasets
from cocoset.shards import drawn_splits, shard_indices
from cocoset.store import INFO, Store, open_store

SIZES = (5_000, 20_000, 50_000)

_SIDE, _TARGETS, _SHARDS, _VAL_SHARE = 64, 13, 4, 0.1
_HEADER = {"info": INFO, "categories": [{"id": 1, "name": "thing"}]}


def run(sizes: Sequence[int] = SIZES) -> dict[str, Any]:
    figures = {}
    for size in sizes:
        with tempfile.TemporaryDirectory(prefix="cluttergen-bench-") as scratch:
            shards, merged = (
                [Path(scratch, str(number)) for number in range(_SHARDS)],
                Path(scratch, "merged"),
            )
            for number, folder in enumerate(shards):
                write_shard(folder, size, f"{number}/{_SHARDS}")
            figures[str(size)] = {
                "merge": _measured(size, merge_datasets, shards, merged),
                "assemble": _measured(size, _assemble, Store(merged)),
                "check": _measured(size, check_dataset, merged),
            }
    return {"records": figures}


def write_shard(folder: Path, images: int, shard: str | None = None) -> None:
    """Tiny pictures with 13 speckled masks each, which make a record of about 15 kB."""
    rng = np.random.default_rng(0)
    picture = rng.integers(256, size=(_SIDE, _SIDE, 3), dtype=np.uint8) // 128
    instances = rng.integers(_TARGETS + 1, size=(_SIDE, _SIDE), dtype=np.uint16)
    annotations = [_annotation(instances, number, rng) for number in range(1, _TARGETS + 1)]
    details = {"config": {"images": images, "seed": 0, "val_share": _VAL_SHARE}, "assets": {}, "shard": shard}
    with open_store(folder, {"seed": 0}, details) as store:
        for index in shard_indices(images, shard):
            image = {"id": index, "width": _SIDE, "height": _SIDE}
            write_picture(store.place(index, image, "file_name", ".jpg"), picture)
            write_picture(store.place(index, image, "render_file", ".png"), picture)
            write_depth(store.place(index, image, "depth_file", ".tiff"), np.ones((_SIDE, _SIDE), np.float32))
            write_array(store.place(index, image, "instances_file", ".png"), instances)
            store.commit(
                index, {"image": image, "annotations": [{"image_id": index, **a} for a in annotations]}
            )
        _assemble(store)


def _annotation(instances: Any, number: int, rng: np.random.Generator) -> dict[str, Any]:
    rle = masks.encode(instances == number)
    labels = {"category_id": 1, "iscrowd": 0, "area": masks.area(rle), "bbox": masks.box(rle)}
    return labels | {"segmentation": rle, "instance_id": number, "pose": rng.random((4, 4)).tolist()}


def _assemble(store: Store) -> None:
    indices = sorted(store.completed())
    store.assemble(_HEADER, indices, splits=drawn_splits(indices, 0, _VAL_SHARE))


def _measured(size: int, step: Callable[..., None], *arguments: Any) -> dict[str, float]:
    """In a process of its own, whose peak is then the step's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        seconds, peak = process.submit(_cost, step, arguments).result()
    return {"cpu_ms_per_record": round(1000 * seconds / size, 2), "peak_gb": round(peak / 1e9, 3)}


def _cost(step: Callable[..., None], arguments: Iterable[Any]) -> tuple[float, int]:
    start = time.process_time()
    with redirect_stdout(sys.stderr):
        step(*arguments)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


if __name__ == "__main__":
    parser = argparse.ArgumentParser("./run python -m benchmarks.records")
    parser.add_argument("sizes", type=int, nargs="*", default=SIZES, metavar="SIZE", help=f"default: {SIZES}")
    print(json.dumps(run(parser.parse_args().sizes), indent=2))
