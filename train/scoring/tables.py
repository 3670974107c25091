"""Scores as text."""

from typing import Any

MEASURES = ("AP", "AP50", "AP75", "AR100")
KINDS = {"box": "bbox", "mask": "segm"}

_GROUPS = {"per_class": "{}", "by_size": "size: {}", "by_occlusion": "hidden: {}"}


def describe(scores: dict[str, Any]) -> str:
    kinds = {title: scores[kind] for title, kind in KINDS.items() if scores[kind]}

    def row(label: str, summaries: list[dict[str, Any]]) -> list[str]:
        return [label, *(f"{each[column]:.1f}" for each in summaries for column in MEASURES)]

    rows = [["", *(f"{title} {column}" for title in kinds for column in MEASURES)]]
    rows.append(row("all classes", list(kinds.values())))
    for group, label in _GROUPS.items():
        names = list(scores["bbox"][group])
        rows += [[""]] * bool(names)
        rows += [row(label.format(name), [each[group][name] for each in kinds.values()]) for name in names]
    lines = [*_aligned(rows), ""]
    for title, each in kinds.items():
        lines.append("95% interval of {} AP: {:.1f} to {:.1f}".format(title, *each["AP_interval"]))
    if not scores["segm"]:
        lines.append("No mask scores: some objects have only boxes.")
    if best := scores["threshold"]:
        lines.append(
            f"For predict, --min-score {best['score']:.2f} finds {best['recall']:.0f}% of the objects, "
            f"and {best['precision']:.0f}% of what it finds is right."
        )
    if table := dict(scores.get("robustness", {})):
        lines += ["", f"Box AP by distortion and severity, against {table.pop('clean'):.1f} with none:"]
        rows = [[name, *(f"{value:.1f}" for value in values)] for name, values in table.items()]
        lines += _aligned([["", *"12345"], *rows])
    return "\n".join(lines)


def _aligned(rows: list[list[str]]) -> list[str]:
    width = max(len(label) for label, *_ in rows)
    return [
        (label.ljust(width) + "".join(cell.rjust(11) for cell in cells)).rstrip() for label, *cells in rows
    ]
