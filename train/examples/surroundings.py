"""New surroundings for a render's targets: recoloured, busier, and in places the targets' own colours.

Rendered targets mostly stand out by colour alone. In photos they do not, and a model must know their shapes.
"""

from dataclasses import replace

import cv2
import numpy as np

from cocoset.images import Picture
from train.examples.colours import blurred, factor, hue_turning, laid_over, saturating, transformed
from train.examples.objects import vary_object
from train.examples.view import Shown, View

_MAX_MIMICS = 3
_MIN_MIMIC_PIXELS = 80


def vary_surroundings(rng: np.random.Generator, view: View, share: float) -> View:
    """`share` is the chance of each kind of change."""
    picture, outside = view.picture, np.full_like(view.distractors, 255)
    for each in view.objects:
        outside &= ~each.bitmap
    if rng.random() < share:
        turning = hue_turning(rng.uniform(0, 2 * np.pi)) @ saturating(factor(rng, 0.5, 0.2))
        picture = laid_over(picture, transformed(picture, turning * factor(rng, 0.4, -0.1)), outside)
    if rng.random() < share:
        # The table takes most of the litter, and some distractors take it faintly, as print.
        opacities = (rng.random(256) < rng.uniform(0, 0.7)) * rng.uniform(0.3, 0.9, 256)
        opacities[0] = rng.uniform(0.6, 1)
        opacity = outside & np.asarray(
            cv2.LUT(view.distractors, (255 * opacities).astype(np.uint8)), np.uint8
        )
        picture = laid_over(picture, _littered(rng, picture, view.objects), opacity)
    if rng.random() < 1.25 * share:
        picture = picture.copy()
        for number in rng.permutation(sizeable_distractors(view))[: rng.integers(_MAX_MIMICS) + 1]:
            mimics = view.objects and rng.random() < 0.6
            colour = view.objects[rng.integers(len(view.objects))].source.colour if mimics else None
            vary_object(rng, picture, (view.distractors == number) * np.uint8(255), 1, colour)
    return replace(view, picture=picture)


def sizeable_distractors(view: View) -> list[int]:
    pixels = cv2.calcHist([view.distractors], [0], None, [256], [0, 256]).ravel()
    return [int(number) for number in np.flatnonzero(pixels > _MIN_MIMIC_PIXELS) if number]


def _littered(rng: np.random.Generator, picture: Picture, objects: list[Shown]) -> Picture:
    """Scraps, cables and print, larger first. Some lie about the objects, in their colours."""
    count, littered = int(rng.integers(30, 160) * picture[..., 0].size / 320**2) + 1, picture.copy()
    sizes = np.sort(np.exp(rng.uniform(np.log(3), np.log(60), count)))[::-1]
    centres = rng.uniform(0, len(picture), (count, 2))
    vivid = rng.random((count, 3)) ** 2 * rng.uniform(50, 255, (count, 1))
    greys = rng.choice(np.r_[0:40, 130:240:3], (count, 1))
    colours = np.where(rng.random((count, 1)) < 0.5, vivid, greys)
    if objects:
        near = np.flatnonzero(rng.random(count) < rng.uniform(0, 0.6))
        owners = rng.integers(len(objects), size=len(near))
        boxes = np.array([cv2.boundingRect(each.bitmap) for each in objects])[owners]
        centres[near] = boxes[:, :2] + boxes[:, 2:] * rng.normal(0.5, 0.5, (len(near), 2))
        shades = np.exp(rng.normal(0, 0.3, (len(near), 1)) + rng.normal(0, 0.1, (len(near), 3)))
        colours[near] = np.array([each.source.colour for each in objects])[owners] * shades
    draws = rng.uniform([0, 0, 0.05], [1, 360, 1], (count, 3)).tolist()
    scraps = zip(
        sizes.tolist(), centres.astype(int).tolist(), colours.clip(0, 255).tolist(), draws, strict=True
    )
    for number, (size, centre, colour, (kind, angle, slimness)) in enumerate(scraps):
        length, width = int(size), int(size * slimness)
        if kind < 0.5:
            corners = cv2.boxPoints((centre, (2 * length, 2 * width), angle))
            cv2.fillConvexPoly(littered, corners.astype(np.int32), colour)
        elif kind < 0.7:
            cv2.ellipse(littered, centre, (length, width), angle, 0, 360, colour, -1)
        elif kind < 0.85:
            cv2.ellipse(littered, centre, (3 * length, 3 * width), angle, 0, 200, colour, 1 + number % 4)
        else:
            word = "".join(map(chr, rng.integers(48, 122, 7)))
            cv2.putText(littered, word, centre, number % 5, 0.25 + size / 45, colour, 1 + length // 20)
    return blurred(littered, rng.uniform(0.6, 1.1))
