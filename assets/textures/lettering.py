"""Made-up words, set in the DejaVu fonts that come with matplotlib."""

import importlib.util
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from assets.model import Colour
from assets.textures.palette import Picture, pick, plain, to_bytes

Area = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of a picture's width and height."""

BOLD, REGULAR = "Sans-Bold", "Sans"
FONTS = (BOLD, BOLD, REGULAR, "Serif", "Serif-Bold", "SansMono-Bold")
# Chosen so that no run of them spells anything rude.
SYLLABLES = (
    *("bel", "cor", "dex", "fen", "gal", "hov", "jun", "kel", "lum", "mar", "nov", "pol"),
    *("quen", "sol", "tev", "wyn", "zor", "bri", "lo", "mi", "ne", "ta", "vi", "ze"),
)


def word(rng: np.random.Generator) -> str:
    """Three syllables, since two too often spell a real brand."""
    return "".join(pick(rng, SYLLABLES) for _ in range(3))


def sentence(rng: np.random.Generator, letters: int) -> str:
    syllables = rng.integers(len(SYLLABLES), size=letters)
    gaps = rng.random(letters) < 0.4
    return "".join(SYLLABLES[n] + " " * int(gap) for n, gap in zip(syllables, gaps, strict=True))[:letters]


@cache
def _font(name: str, size: int) -> ImageFont.FreeTypeFont:
    # Importing matplotlib itself would take half a second.
    package = importlib.util.find_spec("matplotlib")
    assert package is not None and package.origin is not None
    return ImageFont.truetype(str(Path(package.origin).parent / f"mpl-data/fonts/ttf/DejaVu{name}.ttf"), size)


@cache
def _glyph(letter: str, font: str, size: int) -> Picture:
    face = _font(font, size)
    image = Image.new("L", (round(face.getlength(letter)), sum(face.getmetrics())))
    ImageDraw.Draw(image).text((0, 0), letter, 255, face)
    return np.asarray(image)


def _window(picture: Picture, area: Area) -> Picture:
    left, top, right, bottom = np.rint(np.multiply(area, picture.shape[1::-1] * 2)).astype(int)
    return picture[top : max(bottom, top + 1), left : max(right, left + 1)]


def fill(picture: Picture, area: Area, colour: Colour) -> None:
    _window(picture, area)[:] = to_bytes(colour)


def paste(picture: Picture, area: Area, inset: Picture) -> None:
    window = _window(picture, area)
    window[:] = cv2.resize(inset, window.shape[1::-1])


def write(
    picture: Picture, area: Area, text: str, colour: Colour, font: str = REGULAR, slant: float = 0.0
) -> None:
    """Stretches the lines of `text` to fill `area`."""
    window = _window(picture, area)
    height, width = window.shape[:2]
    lines = text.split("\n")
    size = 2 ** int(np.ceil(np.log2(max(12, 1.4 * height / len(lines)))))
    rows = [np.hstack([_glyph(letter, font, size) for letter in line]) for line in lines]
    cover = np.zeros((len(rows), len(rows[0]), max(row.shape[1] for row in rows)), np.uint8)
    for target, row in zip(cover, rows, strict=True):
        target[:, : row.shape[1]] = row
    block = np.concatenate(cover)
    x, y, wide, tall = cv2.boundingRect(block)
    shear = np.array([(1, -slant, slant * tall), (0, 1, 0)], float)
    slanted = cv2.warpAffine(block[y : y + tall, x : x + wide], shear, (wide + int(slant * tall), tall))
    alpha = cv2.resize(slanted, (width, height), interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    window[:] = cv2.blendLinear(plain(colour, width, height), window, alpha, 1 - alpha)
