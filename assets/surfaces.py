"""Materials for tables, floors and walls. Each texture tiles, and stands for about a square metre."""

from collections.abc import Callable

import cv2
import numpy as np

from assets.model import Colour, Material
from assets.textures import natural, patterns, prints
from assets.textures.noise import clouds, coordinates, noise
from assets.textures.palette import (
    BLACK,
    WHITE,
    Picture,
    any_colour,
    between,
    dark,
    muted,
    pale,
    pick,
    plain,
    ramp,
    shade,
    to_bytes,
)

Surface = Callable[[np.random.Generator], Material]
Painter = Callable[[np.random.Generator, int], Picture]
SIZE = 512


def _surface(painter: Painter, smoothest: float, roughest: float, metallic: bool = False) -> Surface:
    def sample(rng: np.random.Generator) -> Material:
        roughness = rng.uniform(smoothest, roughest)
        return Material(texture=painter(rng, SIZE), roughness=roughness, metallic=metallic)

    return sample


def _mottled(rng: np.random.Generator, picture: Picture, strength: float, roughness: float = 0.8) -> Picture:
    return shade(picture, 1 + strength * clouds(rng, len(picture), 4, roughness))


def _laid(
    rng: np.random.Generator, stock: Picture, columns: int, rows: int, stagger: float, joint: Colour, gap: int
) -> Picture:
    """Pieces cut from anywhere in `stock`, and laid in rows with `gap` pixels between them."""
    size = len(stock)
    wide, tall = size // columns, size // rows
    floor = plain(joint, size, size)
    for row in range(rows):
        course = floor[row * tall : (row + 1) * tall]
        for left in range(0, size, wide):
            x, y = rng.integers((size - wide + 1, size - tall + 1))
            piece = stock[y + gap : y + tall, x + gap : x + wide]
            course[gap:, left + gap : left + wide] = cv2.convertScaleAbs(piece, alpha=rng.uniform(0.82, 1.08))
        course[:] = np.roll(course, round(row * stagger * wide), axis=1)
    return floor


def planks(rng: np.random.Generator, size: int) -> Picture:
    return _laid(rng, natural.wood(rng, size), pick(rng, (1, 2)), pick(rng, (4, 8, 16)), 0.375, BLACK, 1)


def tiles(rng: np.random.Generator, size: int) -> Picture:
    stock = pick(rng, (natural.marble, natural.granite, paint, paint))(rng, size)
    count = pick(rng, (2, 4, 8, 16))
    return _laid(rng, stock, count, count, pick(rng, (0, 0, 0.5)), pick(rng, (pale, dark))(rng), 2)


def bricks(rng: np.random.Generator, size: int) -> Picture:
    clay = plain(between(rng, (0.01, 0.3, 0.4), (0.09, 0.65, 0.7)), size, size)
    mortar = between(rng, (0.08, 0, 0.3), (0.14, 0.15, 0.75))
    return _laid(rng, _mottled(rng, clay, 0.13, 0.95), 4, pick(rng, (8, 16)), 0.5, mortar, 4)


def paving(rng: np.random.Generator, size: int) -> Picture:
    return _laid(rng, natural.concrete(rng, size), pick(rng, (2, 4, 8)), pick(rng, (4, 8)), 0.5, dark(rng), 3)


def paint(rng: np.random.Generator, size: int) -> Picture:
    colour = pick(rng, (pale, pale, muted, any_colour))(rng)
    return _mottled(rng, plain(colour, size, size), rng.uniform(0.01, 0.05))


def cloth(rng: np.random.Generator, size: int) -> Picture:
    threads = noise(rng, size, 16, size // 2) + noise(rng, size, size // 2, 16)
    return shade(patterns.any_pattern(rng, size), 0.95 + 0.05 * threads)


def carpet(rng: np.random.Generator, size: int) -> Picture:
    dye = pick(rng, (paint, paint, patterns.any_pattern))(rng, size)
    return shade(dye, rng.uniform(0.4, 0.9) * (1 + 0.14 * noise(rng, size, size // 4, size // 4)))


def grass(rng: np.random.Generator, size: int) -> Picture:
    lawn = natural.soil(rng, size) // np.uint8(2)
    for _ in range(24):
        lawn = patterns.shifted(rng, lawn)
        blades = rng.integers(16, size - 16, (350, 1, 2)) + rng.integers(-12, 13, (350, 2, 2))
        green = to_bytes(between(rng, (0.16, 0.45, 0.22), (0.3, 0.8, 0.6))).tolist()
        cv2.polylines(lawn, list(blades.astype(np.int32)), False, green, 1, cv2.LINE_AA)
    return _mottled(rng, lawn, 0.12, 0.5)


def _scattered(rng: np.random.Generator, ground: Picture, sheets: list[Picture], count: int) -> Picture:
    size = len(ground)
    for index in range(count):
        sheet = sheets[index % len(sheets)]
        middle = len(sheet) / 2
        scale = rng.uniform(0.25, 0.45) * size / len(sheet)
        turn = np.asarray(cv2.getRotationMatrix2D((middle, middle), rng.uniform(0, 360), scale), float)
        turn[:, 2] += size / 2 - middle
        ground = patterns.shifted(rng, ground)
        cv2.warpAffine(sheet, turn, (size, size), ground, borderMode=cv2.BORDER_TRANSPARENT)
    return ground


def papers(rng: np.random.Generator, size: int) -> Picture:
    sheets = [draw(rng, 192) for draw in (prints.page, prints.page, prints.packaging)]
    return _scattered(rng, natural.wood(rng, size), sheets, int(rng.integers(5, 12)))


def magazines(rng: np.random.Generator, size: int) -> Picture:
    sheets = [prints.packaging(rng, 192) for _ in range(5)] + [patterns.artwork(rng, 128)]
    return _scattered(rng, plain(any_colour(rng), size, size), sheets, 16)


def graphic(rng: np.random.Generator, size: int) -> Picture:
    return patterns.motifs(rng, size, contrast=rng.random() < 0.6)


def blocks(rng: np.random.Generator, size: int) -> Picture:
    """Framed black-and-white codes, as on a calibration board."""
    count = pick(rng, (4, 8))
    codes = np.pad(rng.random((count, count, 4, 4)) < 0.45, [(0, 0), (0, 0), (1, 1), (1, 1)])
    framed = np.pad(codes, [(0, 0), (0, 0), (1, 1), (1, 1)], constant_values=True)
    cell = size // count // 8
    board = ramp(framed.transpose(0, 2, 1, 3).reshape(count * 8, -1), [BLACK, WHITE])
    return board.repeat(cell, axis=0).repeat(cell, axis=1)


def collage(rng: np.random.Generator, size: int) -> Picture:
    return _mottled(rng, patterns.dead_leaves(rng, size, int(rng.integers(150, 500))), 0.08)


def corrugated(rng: np.random.Generator, size: int) -> Picture:
    x, _ = coordinates(size)
    return shade(paint(rng, size), 0.8 + 0.2 * np.sin(x * 2 * np.pi * int(rng.integers(8, 30))))


SURFACES: dict[str, Surface] = {
    "wood": _surface(natural.wood, 0.25, 0.6),
    "planks": _surface(planks, 0.3, 0.7),
    "marble": _surface(natural.marble, 0.15, 0.4),
    "granite": _surface(natural.granite, 0.2, 0.6),
    "tiles": _surface(tiles, 0.15, 0.5),
    "paint": _surface(paint, 0.3, 0.8),
    "cloth": _surface(cloth, 0.8, 1),
    "carpet": _surface(carpet, 0.9, 1),
    "brushed_metal": _surface(natural.brushed, 0.35, 0.55, metallic=True),
    "papers": _surface(papers, 0.5, 0.8),
    "magazines": _surface(magazines, 0.25, 0.6),
    "graphic": _surface(graphic, 0.4, 0.8),
    "blocks": _surface(blocks, 0.4, 0.8),
    "collage": _surface(collage, 0.3, 0.8),
    "concrete": _surface(natural.concrete, 0.7, 1),
    "bricks": _surface(bricks, 0.8, 1),
    "paving": _surface(paving, 0.7, 1),
    "corrugated": _surface(corrugated, 0.4, 0.7),
    "soil": _surface(natural.soil, 0.9, 1),
    "grass": _surface(grass, 0.7, 1),
}
_ONLY_OUTDOOR = ("paving", "corrugated", "soil", "grass")
OUTDOOR: tuple[str, ...] = ("planks", "granite", "concrete", "bricks", *_ONLY_OUTDOOR)
INDOOR: tuple[str, ...] = tuple(name for name in SURFACES if name not in _ONLY_OUTDOOR)
