"""Which images to open, when there are too many for all."""

from collections.abc import Iterator, Sequence

import numpy as np

from cocoset.report.survey import Survey, Table, tags
from cocoset.seeds import stream

_EXTREMES = {
    "count": ("fewest objects", "most objects"),
    "size": ("smallest object", "largest object"),
    "visible": ("most hidden object", None),
    "brightness": ("darkest", "brightest"),
    "sharpness": ("softest", None),
}
_TELLING_SHARE = 2 / 3
"""The rest are always random, so that the gallery also shows what is usual."""


def at_random(images: int, most: int) -> list[int]:
    """The same each time, and a longer list starts with the shorter."""
    return [int(each) for each in stream(0, 0, "report").permutation(images)[:most]]


def for_gallery(survey: Survey, tables: Sequence[Table], most: int) -> dict[int, str]:
    """Positions in order, each with why it was chosen, or with nothing if by chance."""
    images, chosen = len(survey.dataset.samples), dict[int, str]()
    room = most if images <= most else int(most * _TELLING_SHARE)
    for position, reason in _extremes(tables):
        if len(chosen) < room:
            chosen.setdefault(position, reason)
    if images > most:
        _add_examples(survey, chosen, room)
    for position in at_random(images, most):
        if len(chosen) < most:
            chosen.setdefault(position, "")
    return dict(sorted(chosen.items()))


def _extremes(tables: Sequence[Table]) -> Iterator[tuple[int, str]]:
    for table in tables:
        for key in filter(_EXTREMES.__contains__, table.dtype.names or ()):
            known = np.flatnonzero(np.isfinite(table[key]))
            if len(known) and np.ptp(values := table[key][known]):
                for row, reason in zip((values.argmin(), values.argmax()), _EXTREMES[key], strict=True):
                    if reason:
                        yield int(table["image"][known[row]]), reason


def _add_examples(survey: Survey, chosen: dict[int, str], room: int) -> None:
    """One of each class, distortion and scene that is not yet shown, rarest first."""
    numbers, rows, counts = np.unique(survey.objects["class"], return_index=True, return_counts=True)
    wanted = [
        (int(count), ("class", str(number)), int(survey.objects["image"][row]))
        for number, row, count in zip(numbers, rows, counts, strict=True)
    ]
    wanted += [
        (survey.tags[tag], tag, at) for tag, at in survey.first_with_tag.items() if tag[0] != "resolution"
    ]
    shown = {trait for position in chosen for trait in _traits(survey, position)}
    for _, trait, position in sorted(wanted):
        if trait not in shown and len(chosen) < room:
            chosen[position] = f"example of a {trait[0]}"
            shown |= _traits(survey, position)


def _traits(survey: Survey, position: int) -> set[tuple[str, str]]:
    classes = survey.objects["class"][survey.objects["image"] == position]
    named = {**tags(survey.dataset.samples[position]), "class": list(map(str, classes))}
    return {(kind, name) for kind, names in named.items() for name in names}
