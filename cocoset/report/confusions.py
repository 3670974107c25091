"""Confusions as a table that fits on a page."""

from collections import Counter
from typing import Any

from cocoset.report.findings import Findings

_MAX_CLASSES = 20


def confusion_table(findings: Findings) -> dict[str, Any]:
    """Rows are labels and columns detections, each ending with nothing. The least confused share a name."""
    errors: Counter[int] = Counter()
    for labelled, found, count in findings.confusions:
        errors.update({each: count * (labelled != found) for each in {labelled, found} if each is not None})
    named = sorted(number for number, _ in errors.most_common(_MAX_CLASSES))
    names = [findings.classes[number] for number in named]
    if others := len(errors) - len(named):
        names.append(f"{others} more")
    places: dict[int | None, int] = {number: place for place, number in enumerate(named)}
    places[None] = len(names)
    counts = [[0] * (len(names) + 1) for _ in range(len(names) + 1)]
    for labelled, found, count in findings.confusions:
        counts[places.get(labelled, len(named))][places.get(found, len(named))] += count
    return {"names": names, "counts": counts}
