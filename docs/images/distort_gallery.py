"""Draws the gallery of docs/distortions.md from image 3 of the 640×480 dataset in argv[1]."""

import sys
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from cluttergen.distortions import NAMES, apply, read_scenes

# Tiles are cut out and not scaled, since scaling would hide noise and blur.
CUT_OUT = np.s_[40:370, 100:330]


def main() -> None:
    [(_, picture, context)] = islice(read_scenes(sys.argv[1]), 3, 4)

    def tile(name: str, severity: int) -> np.ndarray:
        distorted, _ = apply(picture, name, context, severity, seed=1)
        framed = cv2.copyMakeBorder(distorted[CUT_OUT], 22, 0, 2, 2, cv2.BORDER_CONSTANT, value=(255,) * 3)
        return cv2.putText(
            framed, f"{name} {severity}", (2, 16), cv2.FONT_HERSHEY_SIMPLEX, 0.5, 0, 1, cv2.LINE_AA
        )

    for sheet, names in {"global": NAMES[:5], "scene": NAMES[5:10], "physical": NAMES[10:]}.items():
        tiles = np.vstack([np.hstack([tile(name, severity) for name in names]) for severity in (1, 3, 5)])
        path = Path(__file__).with_name(f"distort-{sheet}.jpg")
        cv2.imwrite(str(path), tiles[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 72, cv2.IMWRITE_JPEG_OPTIMIZE, 1])


if __name__ == "__main__":
    main()
