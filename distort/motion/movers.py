"""How each object would move on its own: whether, which way and how far."""

import math
from dataclasses import dataclass

import cv2

from distort.config import Superclass
from distort.context import Region
from distort.effect import Draw
from distort.motion.classes import ACTIVITIES, Activity, Speeds, activity_of, classify, plain
from distort.pixels import Array, thinned

LEAST_DIAGONAL = 50
"""People and boards in smaller boxes keep still."""


@dataclass(frozen=True)
class Motion:
    length: float
    angle: float


@dataclass(frozen=True, eq=False)
class Mover:
    region: Region
    superclass: Superclass
    motion: Motion | None


def own_motions(draw: Draw) -> tuple[list[Mover], Activity]:
    activity = activity_of(region.name for region in draw.regions)
    single = [region for region in draw.regions if not region.crowd]
    regions = single or (draw.regions if draw.forced else [])
    return [_mover(region, activity, draw) for region in regions], activity


def orientation(mask: Array) -> float:
    """The major axis of the mask's moment ellipse, in degrees in (−90, 90]."""
    moments = cv2.moments(thinned(mask, 10000), binaryImage=True)
    angle = round(math.degrees(math.atan2(-2 * moments["mu11"], moments["mu20"] - moments["mu02"])) / 2, 3)
    return 90.0 if angle == -90 else angle + 0.0


def blur_length(superclass: Superclass, speed: float, size: float) -> float:
    """`size` is the box's share of the picture's side."""
    reach = 0.039 * speed + 8 if superclass == "airplane" else 0.33 * speed
    return reach * math.exp(-((1 - size) ** 2) / 2)


def person_speeds(angle: float, indoor: bool, sport: bool) -> Speeds:
    slope = abs(180 - abs(angle)) if abs(angle) > 90 else abs(angle)
    steepness = max(slope - 45, 0) and (90 - slope) / 45
    if sport and indoor:
        return 5, 9
    if sport:
        return 8, round(13 + 12 * ((45 - slope) / 45 if slope < 45 else steepness))
    return (3, round(5 + 2 * steepness)) if indoor else (5, round(9 + 16 * steepness))


def _mover(region: Region, activity: Activity, draw: Draw) -> Mover:
    superclass, speeds = classify(region.name, draw.config)
    angle = orientation(region.mask)
    if not draw.forced and not _moves(region, superclass, angle, activity, draw.scale):
        return Mover(region, superclass, None)
    if superclass == "person" and activity in ("other", "sport"):
        angle = draw.integer(*((-15, 15) if angle > 15 else (165, 195) if angle < -15 else (80, 100)))
    speeds = speeds or person_speeds(angle, draw.context.scene == "indoor", activity == "sport")
    axis = 0 if superclass in ("person", "airplane") else 1
    whole_side = draw.image.shape[axis] * draw.diagonal / math.hypot(*draw.image.shape[:2])
    length = blur_length(superclass, draw.integer(*speeds), min(region.mask.shape[axis] / whole_side, 1))
    return Mover(region, superclass, Motion(length, angle))


def _moves(region: Region, superclass: Superclass, angle: float, activity: Activity, scale: float) -> bool:
    height, width = region.mask.shape
    large = math.hypot(height, width) > LEAST_DIAGONAL * scale
    match superclass:
        case "vehicle":
            return bool(width >= 1.5 * height) and abs(angle) <= 60
        case "two_wheeler":
            return bool(width >= 0.5 * height) and abs(angle) <= 60
        case "person":
            return large
        case "board":
            return large and ACTIVITIES.get(plain(region.name), activity) == activity
        case _:
            return superclass in ("free", "animal", "airplane")
