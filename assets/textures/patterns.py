"""Square man-made patterns that tile."""

import cv2
import numpy as np

from assets.textures.noise import clouds, coordinates, noise
from assets.textures.palette import BLACK, WHITE, Picture, any_colour, muted, pick, plain, ramp, to_bytes


def _bands(rng: np.random.Generator, size: int) -> Picture:
    colours = to_bytes([any_colour(rng) for _ in range(rng.integers(2, 5))])
    edges = np.sort(rng.random(len(colours) * rng.integers(1, 3)))
    phase = np.arange(size) * pick(rng, (2, 4, 8)) / size % 1
    return np.repeat(colours[np.searchsorted(edges, phase) % len(colours)][None], size, axis=0)


def stripes(rng: np.random.Generator, size: int) -> Picture:
    return np.ascontiguousarray(np.rot90(_bands(rng, size), int(rng.integers(2))))


def plaid(rng: np.random.Generator, size: int) -> Picture:
    warp = _bands(rng, size)
    return warp // 2 + warp.transpose(1, 0, 2) // 2


def motifs(rng: np.random.Generator, size: int, contrast: bool = False) -> Picture:
    """Checks, dots, rings, zigzags or a lattice, in two colours or in black and white."""
    repeats = pick(rng, (4, 8, 16))
    across, down = coordinates(size // repeats)
    x, y = np.abs(2 * across - 1), np.abs(2 * down - 1)
    width = rng.uniform(0.35, 0.8)
    edge = pick(
        rng,
        (
            (x - 0.5) * (y - 0.5) * 4,
            width - np.hypot(x, y),
            0.15 - np.abs(np.hypot(x, y) - width),
            np.sin((x / 2 + down) * 2 * np.pi) / 6,
            width / 3 - np.abs(x + y - 1),
            np.maximum(x, y) - width,
        ),
    )
    colours = [BLACK, WHITE] if contrast else [any_colour(rng), any_colour(rng)]
    return np.tile(ramp(0.5 + edge * len(x) / 3, colours), (repeats, repeats, 1))


def camouflage(rng: np.random.Generator, size: int) -> Picture:
    colours = [any_colour(rng) for _ in range(rng.integers(3, 6))]
    return ramp(0.5 + 0.3 * clouds(rng, size, pick(rng, (4, 8)), 0.4), [c for c in colours for _ in range(5)])


def shifted(rng: np.random.Generator, tile: Picture) -> Picture:
    """A tile rolled at random. Drawing well inside it between rolls leaves no seam."""
    return np.roll(tile, tuple(rng.integers(len(tile), size=2)), axis=(0, 1))


def dead_leaves(rng: np.random.Generator, size: int, count: int = 60) -> Picture:
    """Overlapping shapes of all sizes, whose statistics are close to those of photos."""
    colours = np.array([any_colour(rng) for _ in range(rng.integers(4, 14))])
    tile = plain(muted(rng), size, size)
    for radii in np.array_split(0.3 * size / np.sqrt(np.arange(1, count + 1)) ** 0.9, 10):
        tile = shifted(rng, tile)
        inks = to_bytes(rng.choice(colours, len(radii)) * rng.uniform(0.6, 1.1, (len(radii), 1))).tolist()
        for radius, ink in zip(radii, inks, strict=True):
            corners = pick(rng, (3, 4, 4, 24, 24))
            angles = np.arange(corners) * 2 * np.pi / corners
            outline = np.cos(angles) + 1j * rng.uniform(0.3, 1) * np.sin(angles)
            points = (outline * radius * np.exp(1j * rng.uniform(0, 7))).view(float).reshape(-1, 2)
            points += rng.uniform(radius + 1, size - radius - 1, 2)
            cv2.fillConvexPoly(tile, (points * 16).astype(np.int32), ink, cv2.LINE_AA, 4)
    return tile


def artwork(rng: np.random.Generator, size: int) -> Picture:
    """What passes for a photo at a distance: hard shapes melting into soft colour."""
    wash = ramp(0.5 + 0.25 * clouds(rng, size, 2, 0.6), [any_colour(rng) for _ in range(5)])
    share = np.clip(0.5 + noise(rng, size, 2, 2), 0, 1)
    return np.asarray(cv2.blendLinear(dead_leaves(rng, size, 30), wash, share, 1 - share), np.uint8)


def any_pattern(rng: np.random.Generator, size: int) -> Picture:
    return pick(rng, (stripes, plaid, motifs, motifs, camouflage, dead_leaves))(rng, size)
