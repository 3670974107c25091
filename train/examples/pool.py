"""The pictures that a run draws from: all its synthetic ones, or all its real ones."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cocoset.samples import Sample
from cocoset.seeds import stream
from train.classes import Labelled


@dataclass(frozen=True)
class Source:
    sample: Sample
    class_numbers: dict[int, int]


class Pool:
    """Labels stay on disk. Under one seed, a smaller `limit` takes a subset of a larger one's pictures."""

    def __init__(
        self, sets: list[Labelled], classes: list[str], limit: int | None = None, seed: int = 0
    ) -> None:
        self._sets = [(each.dataset.samples, each.numbers(classes)) for each in sets]
        self._starts = np.cumsum([0, *(len(samples) for samples, _ in self._sets)])
        self._chosen = np.sort(stream(seed, 0, "subset").permutation(self._starts[-1])[:limit])

    def __len__(self) -> int:
        return len(self._chosen)

    def __getitem__(self, position: int) -> Source:
        number = self._chosen[position]
        place = np.searchsorted(self._starts, number, side="right") - 1
        samples, class_numbers = self._sets[place]
        return Source(samples[int(number - self._starts[place])], class_numbers)

    def __iter__(self) -> Iterator[Source]:
        return map(self.__getitem__, range(len(self)))
