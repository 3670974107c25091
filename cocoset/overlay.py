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
    corner: tuple[int, int] = (0, 0)
    """The left and top of a mask that is cropped."""


def class_colour(number: int) -> tuple[int, ...]:
    return tuple(round(255 * c) for c in colorsys.hsv_to_rgb((0.15 + number * 0.382) % 1, 0.75, 1))


def draw_overlay(picture: Picture, outlines: Iterable[Outline]) -> Picture:
    """Outlines and no tint, since an object's own colour may be what tells its class."""
    canvas, captions = picture.copy(), []
    unit = max(1.0, np.sqrt(picture.shape[0] * picture.shape[1]) / 550)
    for outline in outlines:
        mask, colour = np.ascontiguousarray(outline.mask).view(np.uint8), class_colour(outline.class_number)
        if not mask.any():
            continue
        contours, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=outline.corner)
        cv2.drawContours(canvas, contours, -1, colour, round(unit), cv2.LINE_AA)
        points = np.concatenate(contours)[:, 0]
        captions.append((points[points[:, 1].argmin()], _tag(outline.caption, colour, round(11 * unit))))
    for (x, y), tag in captions:
        height, width = np.minimum(tag.shape[:2], canvas.shape[:2])
        left, top = np.clip(x - width // 2, 0, canvas.shape[1] - width), max(0, y - height - round(unit))
        canvas[top : top + height, left : left + width] = tag[:height, :width]
    return canvas


def _tag(caption: str, colour: tuple[int, ...], size: int) -> Picture:
    """By Pillow, since OpenCV's fonts know only ASCII; and apart, since a large photo is slow to convert."""
    font, margin = ImageFont.load_default(size), size // 8 + 1
    left, top, right, bottom = map(int, font.getbbox(caption))
    tag = Image.new("RGB", (right - left + 2 * margin, bottom - top + 2 * margin), colour)
    ImageDraw.Draw(tag).text((margin - left, margin - top), caption, "black", font)
    return np.asarray(tag)


def contact_sheet(pictures: list[Picture], columns: int) -> Picture:
    """Pictures of one size, in rows."""
    columns = min(columns, len(pictures))
    cells = pictures + [np.full_like(pictures[0], 255)] * (-len(pictures) % columns)
    return np.vstack([np.hstack(cells[start : start + columns]) for start in range(0, len(cells), columns)])
