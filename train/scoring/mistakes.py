"""What became of each object and each detection, at one score and a box IoU of 0.5."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from pycocotools import mask as coco_mask

from cocoset.report.findings import Cause, Mistake, Region
from train.scoring.matching import Floats

Flags = NDArray[np.bool_]

_MATCHING_IOU = 0.5
_TOUCHING_IOU = 0.1


class Outcomes:
    """Of one image. Matches within a class are COCO's, and what is left may then match across classes."""

    def __init__(
        self, image: int, objects: list[Region], crowds: list[Region], found: list[Region], min_score: float
    ) -> None:
        self._image, self._objects = image, objects
        self._found = sorted(found, key=lambda each: -(each.score or 0))
        self._confident = np.array([(each.score or 0) >= min_score for each in self._found], bool)
        self._ious, self._alike = _overlaps(self._found, objects, False), _alike(self._found, objects)
        self._pairs: dict[int, int] = {}
        """From a detection's place to its object's."""
        self._pair(self._confident, self._alike)
        within = _overlaps(self._found, crowds, True) * _alike(self._found, crowds)
        excused = (within >= _MATCHING_IOU).any(axis=1)
        excused[list(self._pairs)] = False
        self._counted = self._confident & ~excused
        self._pair(self._counted, ~self._alike)

    def confusions(self) -> Counter[tuple[int | None, int | None]]:
        """By labelled and detected class, where None is nothing."""
        pairs = [(self._objects[ours], self._found[place]) for place, ours in self._pairs.items()]
        counts = Counter[tuple[int | None, int | None]]((a.class_number, b.class_number) for a, b in pairs)
        paired = set(self._pairs.values())
        counts.update((each.class_number, None) for at, each in enumerate(self._objects) if at not in paired)
        unpaired = (at for at in np.flatnonzero(self._counted) if at not in self._pairs)
        counts.update((None, self._found[at].class_number) for at in unpaired)
        return counts

    def misses(self) -> Iterator[Mistake]:
        finders = {ours: place for place, ours in self._pairs.items()}
        spare = np.array([place not in self._pairs for place in range(len(self._found))], bool)
        for ours in range(len(self._objects)):
            ious = self._ious[:, ours] * self._alike[:, ours] * spare
            if ours in finders:
                if not self._alike[finders[ours], ours]:
                    yield self._mistake("class", ours, finders[ours])
            elif (loose := ious * self._confident).max(initial=0) >= _TOUCHING_IOU:
                yield self._mistake("box", ours, int(loose.argmax()))
            elif (fitting := ious >= _MATCHING_IOU).any():
                yield self._mistake("score", ours, int(fitting.argmax()))
            else:
                yield self._mistake("nothing", ours, None)

    def false_alarms(self) -> Iterator[Mistake]:
        for place in map(int, np.flatnonzero(self._counted)):
            own, others = (self._ious[place] * each for each in (self._alike[place], ~self._alike[place]))
            if place in self._pairs:
                if not self._alike[place, self._pairs[place]]:
                    yield self._mistake("class", self._pairs[place], place)
            elif own.max(initial=0) >= _MATCHING_IOU:
                yield self._mistake("duplicate", int(own.argmax()), place)
            elif others.max(initial=0) >= _MATCHING_IOU:
                yield self._mistake("class", int(others.argmax()), place)
            elif own.max(initial=0) >= _TOUCHING_IOU:
                yield self._mistake("box", int(own.argmax()), place)
            else:
                yield self._mistake("nothing", None, place)

    def _pair(self, seeking: Flags, allowed: Flags) -> None:
        for place in map(int, np.flatnonzero(seeking)):
            ious = self._ious[place] * allowed[place]
            ious[list(self._pairs.values())] = 0
            if place not in self._pairs and ious.max(initial=0) >= _MATCHING_IOU:
                self._pairs[place] = int(ious.argmax())

    def _mistake(self, cause: Cause, ours: int | None, place: int | None) -> Mistake:
        return Mistake(
            image=self._image,
            cause=cause,
            label=None if ours is None else self._objects[ours],
            detection=None if place is None else self._found[place],
        )


def _overlaps(found: Sequence[Region], labels: Sequence[Region], crowded: bool) -> Floats:
    """IoU, or for crowds the share of the detection that lies in them."""
    boxes = [np.array([each.bbox for each in some], float).reshape(-1, 4) for some in (found, labels)]
    return np.reshape(coco_mask.iou(*boxes, [crowded] * len(labels)), (len(found), len(labels)))


def _alike(found: Sequence[Region], labels: Sequence[Region]) -> Flags:
    return np.equal.outer([each.class_number for each in found], [each.class_number for each in labels])
