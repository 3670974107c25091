"""What a dataset's labels say, in one pass and with no picture opened."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cocoset.dataset import Dataset
from cocoset.samples import Sample
from cocoset.visibility import visible_share

Table = NDArray[np.void]
"""A row for each image or object, with its `image`'s position and some named measures."""

NO_CLASS = -1


def row_type(*measures: str) -> np.dtype[np.void]:
    return np.dtype([("image", "i4"), ("class", "i4"), *((name, "f4") for name in measures)])


def distortions(sample: Sample) -> list[dict[str, Any]]:
    """Another tool may use the same key for something else."""
    listed = sample.image.get("distortions")
    entries = listed if isinstance(listed, list) else []
    return [each for each in entries if isinstance(each, dict) and isinstance(each.get("name"), str)]


def tags(sample: Sample) -> dict[str, list[str]]:
    """What an image is counted and filtered by."""
    names, scene = (
        list(dict.fromkeys(each["name"] for each in distortions(sample))),
        sample.image.get("scene"),
    )
    return {
        "distortion": names or ["none"] * ("distortions" in sample.image),
        "scene": [scene] if isinstance(scene, str) else [],
        "resolution": [f"{sample.image['width']}×{sample.image['height']}"],
    }


class Survey:
    """Crowd regions are counted, and are otherwise left out. An object takes 28 bytes."""

    def __init__(self, dataset: Dataset, class_numbers: Mapping[int, int]) -> None:
        self.dataset, self.class_numbers = dataset, class_numbers
        self.crowds = self.without_masks = 0
        self.tags: Counter[tuple[str, str]] = Counter()
        self.first_with_tag: dict[tuple[str, str], int] = {}
        self.sides = np.zeros(len(dataset.samples), np.float32)
        """Of a square of each image's area."""
        self.objects: Table = np.fromiter(
            self._rows(), row_type("size", "shape", "across", "down", "visible")
        )
        counts = np.bincount(self.objects["image"], minlength=len(dataset.samples))
        rows = ((position, NO_CLASS, count) for position, count in enumerate(counts))
        self.images: Table = np.fromiter(rows if class_numbers else (), row_type("count"))

    def _rows(self) -> Iterator[tuple[float, ...]]:
        for position, sample in enumerate(self.dataset.samples):
            for tag in ((kind, name) for kind, names in tags(sample).items() for name in names):
                self.tags[tag] += 1
                self.first_with_tag.setdefault(tag, position)
            width, height = sample.image["width"], sample.image["height"]
            self.sides[position] = side = math.sqrt(width * height)
            for annotation in sample.annotations:
                if annotation["iscrowd"]:
                    self.crowds += 1
                    continue
                self.without_masks += not annotation.get("segmentation")
                left, top, box_width, box_height = annotation["bbox"]
                wide, high, visible = max(box_width, 1), max(box_height, 1), visible_share(annotation)
                yield (
                    position,
                    self.class_numbers[annotation["category_id"]],
                    100 * math.sqrt(wide * high) / side,
                    wide / high,
                    100 * (left + box_width / 2) / width,
                    100 * (top + box_height / 2) / height,
                    math.nan if visible is None else 100 * visible,
                )
