"""Masks and their captions, drawn over a picture."""

import colorsys
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from cocoset.images import Picture
from cocoset.masks import Mask


@dataclass(frozen=True)
class Outline:
    mask: Mask
    caption: str
    class_number: int


def class_colour(number: int) -> tuple[int, ...]:
    return tuple(round(255 * c) for c in colorsys.hsv_to_rgb((0.15 + number * 0.382) % 1, 0.75, 1))


def draw_overlay(picture: Picture, outlines: Iterable[Outline]) -> Picture:
    """Outlines and no tint, since an object's own colour may be what tells its class."""
    canvas, captions = picture.copy(), []
    unit = max(1.0, np.sqrt(picture.shape[0] * picture.shape[1]) / 550)
    for outline in outlines:
        mask = np.ascontiguousarray(outline.mask)
        colour = class_colour(outline.class_number)
        contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        cv2.drawContours(canvas, contours, -1, colour, round(unit), cv2.LINE_AA)
        if contours:
            points = np.concatenate(contours)[:, 0]
            captions.append((points[points[:, 1].argmin()], outline.caption, colour))
    # OpenCV's fonts know only ASCII.
    image, font = Image.fromarray(canvas), ImageFont.load_default(round(11 * unit))
    pen = ImageDraw.Draw(image)
    for (x, y), caption, colour in captions:
        width = pen.textlength(caption, font)
        corner = max(0, min(x - width / 2, image.width - width)), max(0, y - 14 * unit)
        pen.rectangle(pen.textbbox(corner, caption, font, stroke_width=1), fill=colour)
        pen.text(corner, caption, "black", font)
    return np.asarray(image)


def contact_sheet(pictures: list[Picture], columns: int) -> Picture:
    """Pictures of one size, in rows."""
    columns = min(columns, len(pictures))
    cells = pictures + [np.full_like(pictures[0], 255)] * (-len(pictures) % columns)
    return np.vstack([np.hstack(cells[start : start + columns]) for start in range(0, len(cells), columns)])
