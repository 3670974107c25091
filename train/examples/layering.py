"""More objects and more occlusion for the price of one picture: some of a second view's are pasted in."""

from dataclasses import replace

import cv2
import numpy as np

from train.examples.colours import laid_over
from train.examples.example import IGNORED
from train.examples.surroundings import sizeable_distractors
from train.examples.view import View

_PASTED_SHARE = 0.55


def layered(rng: np.random.Generator, below: View, above: View) -> View:
    chosen = np.zeros(256, np.uint8)
    chosen[[number for number in sizeable_distractors(above) if rng.random() < _PASTED_SHARE]] = 255
    cover = np.asarray(cv2.LUT(above.distractors, chosen), np.uint8)
    pasted = [
        each for each in above.objects if each.source.class_number != IGNORED and rng.random() < _PASTED_SHARE
    ]
    for each in pasted:
        cover |= each.bitmap
    picture = below.picture
    if rng.random() < 0.6:
        shadow = np.roll(cv2.blur(cover, (13, 13)), rng.integers(-8, 9, 2), (0, 1))
        lit = 255 - cv2.convertScaleAbs(shadow, alpha=rng.uniform(0.2, 0.6))
        picture = np.asarray(
            cv2.multiply(picture, cv2.cvtColor(lit, cv2.COLOR_GRAY2RGB), scale=1 / 255), np.uint8
        )
    uncovered = ~cover
    return View(
        laid_over(picture, above.picture, cover),
        [*(replace(each, bitmap=each.bitmap & uncovered) for each in below.objects), *pasted],
        below.distractors,
        None if below.depth is None or above.depth is None else np.where(cover, above.depth, below.depth),
    )
