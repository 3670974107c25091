"""What each part is worth on real photos, at equal cost: ./run python -m benchmarks.ablations LMO OUT

LMO holds `models`, and `train` and `val` as COCO datasets. Repeat the command to resume.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.commands import CLUTTERGEN
from cocoset.coco import read_dataset

_RENDERS = {
    "tabletop": ("--images", 155, "--quality", "draft"),
    "floating": ("--images", 250, "--quality", "draft", "--set", "placement=floating"),
    "high": ("--images", 30, "--quality", "high"),
}
"""As many as take about nine CPU minutes."""


def cluttergen(*words: object) -> None:
    subprocess.run([*CLUTTERGEN, *map(str, words)], check=True)


def prepare_photos(lmo: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for split in ("train", "val"):
        if not (out / split).exists():
            (out / split).symlink_to((lmo / split).resolve())
    cluttergen("merge", lmo / "train", lmo / "val", "--out", out / "both")
    for name in ("val", "both"):
        depth = _write_table_depth(out / name, out / f"{name}-depth")
        options = ("--config", "paper", "--depth", depth, "--inverse-depth")
        cluttergen("distort", out / name, *options, "--out", out / f"{name}-distorted")


def _write_table_depth(photos: Path, folder: Path) -> Path:
    """The photos have no depth. A table's stands in: its inverse rises evenly down the picture."""
    folder.mkdir(exist_ok=True)
    for image in (sample.image for sample in read_dataset(photos).samples):
        rows = np.linspace(0.5, 1.5, image["height"], dtype=np.float32)
        np.save(folder / f"{Path(image['file_name']).stem}.npy", np.tile(rows[:, None], image["width"]))
    return folder


def main(lmo: Path, out: Path) -> None:
    prepare_photos(lmo, out)
    for name, options in _RENDERS.items():
        cluttergen(
            "generate", "lmo", "--models", lmo / "models", *options, "--no-distort", "--out", out / name
        )
    config = shutil.copy(Path(__file__).with_suffix(".yaml"), out)
    cluttergen("experiment", config, "--jobs", 2, "--out", out / "results")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
