"""Each distortion against albumentations and imagecorruptions at the same strength, on one thread.

A time is the mean over the severities of the least CPU time of a few calls, drawing the parameters
included. A rival is set to the parameters that we drew, or else to its nearest level. A severity that leaves
the picture as it is, such as a line one pixel long, is left out: the rivals' mildest blurs are real ones.
"""

import math
import os
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean
from typing import Any

import cv2
import numpy as np

from cocoset.images import Picture
from distort.config import DistortConfig
from distort.context import Context, SceneObject
from distort.effect import Parameters
from distort.protocol import degrade
from distort.registry import NAMES, effect_named

SIZES = ((640, 480), (1024, 1024), (4000, 3000))
SEVERITIES = (1, 2, 3, 4, 5)
LEVEL = 0.9
"""Where both sides are the same library call, times within a tenth of each other are level."""
OUTCLASSED = 3
"""A rival this many times as slow as another is not timed at larger sizes, where it would take minutes."""

Call = Callable[[Picture], object]
Maker = Callable[[Parameters], Call]


@dataclass(frozen=True)
class Race:
    name: str
    rivals: dict[str, Maker]
    bar: float
    """The least ratio of the fastest rival's time to ours."""


def run() -> dict[str, Any]:
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    # Once glibc has freed a large block it keeps smaller ones, so the first race pays no more than the last.
    np.empty(30 * 2**20, np.uint8)
    try:
        rows = _measure(_races())
    finally:
        cv2.setNumThreads(threads)
    print(
        f"{'distortion':<16}{'size':<11}{'ms':>8}  {'rival':<27}{'ms':>8}{'ratio':>7}{'worst':>7}{'bar':>6}"
    )
    for row in rows:
        print(
            "{name:<16}{size:<11}{ms:>8.2f}  {rival:<27}{rival_ms:>8.2f}{ratio:>7.2f}{worst_ratio:>7.2f}"
            "{bar:>6.2f}".format(**row)
            + ("" if row["met"] else "  missed")
        )
    return {"distortions": rows}


def _measure(races: list[Race]) -> list[dict[str, Any]]:
    rows = []
    rivals = [dict(race.rivals) for race in races]
    for width, height in SIZES:
        image, context = street(width, height)
        rival_ms: dict[Call, float] = {}
        for race, makers in zip(races, rivals, strict=True):
            given = context if effect_named(race.name).needs else Context()
            ours: list[float] = []
            theirs: dict[str, list[float]] = {label: [] for label in makers}
            for severity in SEVERITIES:
                call = _ours(given, DistortConfig(only=race.name, severity=(severity, severity)))
                result, [record] = call(image)
                if np.array_equal(result, image):
                    continue
                ours.append(_milliseconds(call, image))
                for label, make in makers.items():
                    rival = make(record)
                    if rival not in rival_ms:
                        rival_ms[rival] = _milliseconds(rival, image)
                    theirs[label].append(rival_ms[rival])
            fastest = min(theirs, key=lambda label: fmean(theirs[label]))
            best = [min(times) for times in zip(*theirs.values(), strict=True)]
            for label, times in theirs.items():
                if fmean(times) > OUTCLASSED * fmean(best):
                    del makers[label]
            ratio = fmean(best) / fmean(ours)
            rows.append(
                {
                    "name": race.name,
                    "size": f"{width}x{height}",
                    "ms": fmean(ours),
                    "rival": fastest,
                    "rival_ms": fmean(best),
                    "ratio": ratio,
                    "worst_ratio": min(rival / own for rival, own in zip(best, ours, strict=True)),
                    "bar": race.bar,
                    "met": ratio >= race.bar,
                }
            )
    return sorted(rows, key=lambda row: (NAMES.index(row["name"]), -row["bar"]))


def _ours(context: Context, config: DistortConfig) -> Callable[[Picture], tuple[Picture, list[Parameters]]]:
    # Like the rivals', our generator is seeded outside the timed call.
    rng = np.random.default_rng(0)
    start = rng.bit_generator.state

    def call(image: Picture) -> tuple[Picture, list[Parameters]]:
        rng.bit_generator.state = start
        # A new context at each call, so that checking the depth is timed too.
        return degrade(image, replace(context), config, rng)

    return call


def _milliseconds(call: Call, image: Picture) -> float:
    times: list[float] = []
    while len(times) < 25 and sum(times) < (0.3 if len(times) < 3 else 0.04):
        start = time.thread_time()
        call(image)
        times.append(time.thread_time() - start)
    return 1000 * min(times)


def _races() -> list[Race]:
    os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"
    with warnings.catch_warnings(action="ignore"):
        import albumentations  # type: ignore[import-untyped]
        import imagecorruptions  # type: ignore[import-untyped]

    def transform(kind: str, options: Callable[[Parameters], Parameters]) -> dict[str, Maker]:
        def make(record: Parameters) -> Call:
            made = getattr(albumentations, kind)(**options(record), p=1)
            made.set_random_seed(0)
            return lambda image: made(image=image)

        return {f"A.{kind}": make}

    def corruption(kind: str) -> dict[str, Maker]:
        # Its mildest level is its cheapest, and about as strong as our middle ones.
        call = partial(imagecorruptions.corrupt, severity=1, corruption_name=kind)
        return {f"ic.{kind}": lambda _: call}

    def exactly(value: float) -> tuple[float, float]:
        return value, value

    def stretch(record: Parameters) -> Parameters:
        gain = 1 / (record["high"] - record["low"])
        return {"contrast_limit": exactly(gain - 1), "brightness_limit": exactly(-record["low"] * gain)}

    def line(record: Parameters) -> Parameters:
        odd = max(3, 2 * math.floor(record["length"] / 2) + 1)
        angle = exactly(record["angle"])
        return {
            "blur_limit": exactly(odd),
            "angle_range": angle,
            "direction_range": (0, 0),
            "allow_shifted": False,
        }

    def gaussian(record: Parameters) -> Parameters:
        side = 2 * min(record["radius"], math.ceil(3 * record["sigma"])) + 1
        return {"sigma_limit": exactly(record["sigma"]), "blur_limit": exactly(side)}

    jpeg = transform("ImageCompression", lambda record: {"quality_range": exactly(record["quality"])})
    noise = transform("GaussNoise", lambda record: {"std_range": exactly(math.sqrt(record["variance"]))})
    # A disc of radius 2σ has a Gaussian's variance.
    disc = transform("Defocus", lambda record: {"radius": exactly(max(1, round(2 * record["sigma"])))})
    shot = transform("ShotNoise", lambda record: {"scale_range": exactly(1 / record["white_electrons"])})
    fog = transform("RandomFog", lambda record: {"fog_coef_range": exactly(1.0)}) | corruption("fog")
    races = [
        Race("compression", jpeg | corruption("jpeg_compression"), LEVEL),
        Race("contrast", transform("RandomBrightnessContrast", stretch) | corruption("contrast"), LEVEL),
        Race("noise", noise | corruption("gaussian_noise"), 2),
        Race("motion_blur", transform("MotionBlur", line) | corruption("motion_blur"), 2),
        Race("defocus", disc | corruption("defocus_blur"), 2),
        Race("defocus", transform("GaussianBlur", gaussian), LEVEL),
        Race("fog", fog, 2),
        # Its default rain is cheaper than its heavy one, and changes the picture as much.
        Race("rain", transform("RandomRain", lambda record: {}), 2),
        Race("sensor_noise", shot | transform("ISONoise", lambda record: {}) | corruption("shot_noise"), 2),
    ]
    yardstick = transform("Defocus", lambda record: {})["A.Defocus"]({})
    unrivalled = [name for name in NAMES if name not in {race.name for race in races}]
    return races + [Race(name, {"A.Defocus": lambda _: yardstick}, 1 / 1.5) for name in unrivalled]


def street(width: int, height: int) -> tuple[Picture, Context]:
    """Every depth zone: ground from 1.5 m to the horizon, sky, and eight objects at 3 to 17 m."""
    rng = np.random.default_rng(0)
    octaves = (
        cv2.resize(rng.integers(0, 64, (height // cell, width // cell, 3), np.uint8), (width, height))
        for cell in (2, 8, 32, 128)
    )
    image = np.asarray(sum(octaves), np.uint8)
    below_horizon = np.maximum(np.linspace(-0.25, 1, height, dtype=np.float32), 0)
    with np.errstate(divide="ignore"):
        depth = np.repeat(1.5 / below_horizon[:, None], width, axis=1)
    objects = []
    for place, name in enumerate(["car", "person", "dog", "marker"] * 2):
        distance, mask = 17 - 2 * place, np.zeros((height, width), np.uint8)
        centre = round(width * (0.1 + 0.37 * place % 0.8)), round(height * (0.15 + 1 / distance))
        axes = round(width * (0.04 + 0.3 / distance)), round(height * (0.02 + 0.2 / distance))
        cv2.ellipse(mask, centre, axes, 10 * place - 30, 0, 360, (1,), cv2.FILLED)
        depth[mask > 0] = distance
        objects.append(SceneObject(name, mask > 0))
    return image, Context(depth, objects, "outdoor", light=(0.6, 0, 0.8))
