"""Dividing a run's images by their numbers alone: among machines, and between training and validation."""

import re
from collections.abc import Iterable

from cocoset.errors import UserError
from cocoset.seeds import stream
from cocoset.store import TRAIN, VAL


def shard_indices(images: int, shard: str | None) -> range:
    """Shard I/N has every Nth image from number I. N/N is 0/N, so shards may be counted from 0 or from 1."""
    if shard is None:
        return range(images)
    match = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", shard)
    if not match or int(match[1]) > int(match[2]) or int(match[2]) == 0:
        raise UserError(f"--shard {shard}: write I/N for shard I of N, as in 2/8.")
    return range(int(match[1]) % int(match[2]), images, int(match[2]))


def drawn_splits(indices: Iterable[int], seed: int, val_share: float) -> dict[str, set[int]]:
    """The images of each split's file. There are none without a share."""
    if not val_share:
        return {}
    splits: dict[str, set[int]] = {TRAIN: set(), VAL: set()}
    for index in indices:
        splits[VAL if stream(seed, index, "split").random() < val_share else TRAIN].add(index)
    return splits
