"""The ratios that a dataset reached, beside the paper's."""

from collections import Counter
from collections.abc import Iterable, Sequence

from distort.effect import Parameters
from distort.registry import PAPER_PERCENT


def ratio_table(images: Iterable[Sequence[Parameters]]) -> str:
    """From each image's `distortions`."""
    reached: Counter[str] = Counter()
    replaced: Counter[tuple[str, str]] = Counter()
    total = clean = 0
    for records in images:
        total += 1
        clean += not records
        reached.update(record["name"] for record in records)
        replaced.update(
            (record["instead_of"], record["because"]) for record in records if "because" in record
        )
    paper_total = sum(PAPER_PERCENT.values())
    lines = [f"{'distortion':<16}{'images':>7}{'reached':>9}{'paper':>8}"]
    for name, percent in (PAPER_PERCENT | dict.fromkeys(sorted(reached.keys() - PAPER_PERCENT), 0)).items():
        if percent or reached[name]:
            paper = f"{percent / paper_total:.1%}" if percent else "-"
            lines.append(
                f"{name:<16}{reached[name]:>7}{reached[name] / max(total - clean, 1):>9.1%}{paper:>8}"
            )
    lines.append(f"Shares are of the {total - clean} distorted images; {clean} of {total} were left clean.")
    for (name, reason), count in replaced.most_common():
        lines.append(f"{count} drew {name} and fell back to a global distortion: {reason}.")
    return "\n".join(lines)
