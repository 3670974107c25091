"""Printed matter: packaging, pages and the lettering on pens."""

import numpy as np

from assets.model import Colour
from assets.textures.lettering import FONTS, Area, fill, paste, sentence, word, write
from assets.textures.palette import BLACK, WHITE, Picture, any_colour, legible_on, pale, pick, plain, ramp
from assets.textures.patterns import any_pattern, artwork


def headline(rng: np.random.Generator, picture: Picture, area: Area, colour: Colour) -> None:
    text = pick(rng, (str.upper, str.title))(word(rng))
    write(picture, area, text, colour, pick(rng, FONTS), pick(rng, (0, 0, 0.2)))


def paragraph(rng: np.random.Generator, picture: Picture, area: Area, colour: Colour, lines: int) -> None:
    left, top, right, bottom = area
    letters = int(np.clip(2 * lines * (right - left) / (bottom - top), 8, 48))
    write(picture, area, "\n".join(sentence(rng, letters) for _ in range(lines)), colour)


def barcode(rng: np.random.Generator, picture: Picture, area: Area) -> None:
    bars = np.pad(rng.random((1, 30)) < 0.5, 2).repeat([1, 1, 12, 1, 1], axis=0).repeat(4, axis=1)
    paste(picture, area, ramp(bars, [WHITE, BLACK]))


def packaging(rng: np.random.Generator, size: int = 256) -> Picture:
    """A name, a picture and small print, as on a carton, a label or a cover."""
    ground, band = any_colour(rng), any_colour(rng)
    picture = plain(ground, size, size)
    top, tall, margin = rng.uniform((0.04, 0.14, 0.05), (0.3, 0.26, 0.25))
    art_area = pick(
        rng, ((0, 0, 1, 0.8), (0, top + tall, 1, 0.8), (margin, top + tall + 0.03, 1 - margin, 0.78))
    )
    if rng.random() < 0.85:
        paste(picture, art_area, pick(rng, (artwork, artwork, any_pattern))(rng, 128))
    if rng.random() < 0.6:
        fill(picture, (0, top, 1, top + tall), band)
    else:
        band = ground
    headline(rng, picture, (margin, top + 0.03, 1 - margin, top + tall - 0.03), legible_on(band))
    paragraph(rng, picture, (0.06, 0.83, 0.66, 0.96), legible_on(ground), int(rng.integers(1, 4)))
    if rng.random() < 0.6:
        barcode(rng, picture, (0.72, 0.84, 0.95, 0.96))
    return picture


def wrapper(rng: np.random.Generator) -> Picture:
    """A label that goes round something, and so is about twice as wide as it is tall."""
    return np.tile(packaging(rng, 180), (1, 2, 1))


def page(rng: np.random.Generator, size: int = 256) -> Picture:
    picture = plain(pale(rng), size, size)
    headline(rng, picture, (0.08, 0.05, rng.uniform(0.4, 0.9), 0.12), pick(rng, (BLACK, any_colour(rng))))
    for left, right in pick(rng, ([(0.08, 0.92)], [(0.08, 0.48), (0.52, 0.92)])):
        for top in (0.17, 0.56):
            if rng.random() < 0.25:
                paste(picture, (left, top, right, top + 0.36), artwork(rng, 64))
            else:
                paragraph(rng, picture, (left, top, right, top + 0.36), BLACK, 10)
    return picture


def imprint(rng: np.random.Generator, ground: Colour, ink: Colour) -> Picture:
    """A maker's name and a line of small print, to run along a barrel."""
    picture = plain(ground, 256, 96)
    start = rng.uniform(0.08, 0.25)
    for top in (0.17, 0.67):
        headline(rng, picture, (start, top, start + 0.3, top + 0.16), ink)
        write(picture, (start + 0.34, top + 0.04, start + 0.66, top + 0.13), sentence(rng, 14), ink)
    return picture
