"""Moving objects smeared along their own paths, in a scene that stays sharp."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal

import cv2
import numpy as np
from pydantic import Field

from cocoset.errors import UserError
from cocoset.images import Picture
from distort.blur import heading, line_blur
from distort.context import Context, Region
from distort.effect import Draw, Effect, Parameters, Unsuitable
from distort.effects import motion_blur
from distort.motion.hierarchy import inherited
from distort.motion.movers import own_motions
from distort.pixels import Array, Window, grown, moved, overlap, paste

TRAIL_DIAGONAL = 90
"""Smaller boxes leave no trail."""
DEPTH_TOLERANCE = 0.03
"""A trail is hidden by what is this much nearer, and so not by the ground that its object rests on."""

ObjectMotion = Annotated[dict[Literal["index", "length", "angle", "trail"], float], Field(min_length=4)]


def sample(draw: Draw) -> Parameters:
    if draw.context.depth is None and not draw.forced:
        raise Unsuitable("no depth")
    moving = [
        {
            "index": mover.region.index,
            "length": motion.length * draw.local_factor,
            "angle": motion.angle,
            "trail": math.hypot(*mover.region.mask.shape) > TRAIL_DIAGONAL * draw.scale,
        }
        for mover, motion in inherited(*own_motions(draw))
        if motion
    ]
    if not moving:
        raise Unsuitable("nothing moves", {"name": "motion_blur", **motion_blur.sample(draw, (0.5, 40, 0.1))})
    return {"objects": moving}


def apply(image: Picture, context: Context, objects: Sequence[ObjectMotion]) -> Picture:
    motions = {motion["index"]: motion for motion in objects}
    regions = context.regions(*image.shape[:2])
    if absent := motions.keys() - {region.index for region in regions}:
        raise UserError(f"local_motion moves object {absent.pop():g}, which the context does not show.")
    # Far to near. Without depth, what reaches lower in the picture is taken to be nearer.
    regions.sort(key=lambda region: region.window[0].stop if context.depth is None else -region.depth)
    result = image.copy()
    for place, region in enumerate(regions, 1):
        if motion := motions.get(region.index):
            window = grown(
                region.window, math.ceil(motion["length"] * (1 if motion["trail"] else 0.5)) + 2, image
            )
            smeared = _placed(region.mask, region.window, window)
            if motion["trail"]:
                trail = _trail(region, window, motion["length"], motion["angle"])
                for nearer in regions[place:]:
                    if shared := overlap(window, nearer.window):
                        trail[shared[0]] &= 1 - nearer.mask[shared[1]]
                smeared |= trail
            paste(line_blur(image[window], motion["length"], motion["angle"]), smeared, result[window])
    return result


def _trail(region: Region, window: Window, length: float, angle: float) -> Array:
    """The mask moved by half the blur's length, less what something unlabelled would hide."""
    right, down = (round(round(length / 2) * step) for step in heading(angle))
    place = moved(region.window, right, down)
    trail = _placed(region.mask, place, window)
    if region.scene_depth is not None and (shared := overlap(window, place)):
        own = region.scene_depth[region.window][shared[1]]
        trail[shared[0]] &= region.scene_depth[window][shared[0]] >= own * (1 - DEPTH_TOLERANCE)
    pieces, _ = cv2.findContours(region.mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if len(pieces) > 1:
        # Whatever cuts a mask in pieces stands in front of it.
        rows, columns = region.window
        corner = np.array([columns.start - window[1].start, rows.start - window[0].start], np.int32)
        cv2.fillConvexPoly(trail, cv2.convexHull(np.concatenate(pieces) + corner), (0,))
    return trail


def _placed(mask: Array, place: Window, window: Window) -> Array:
    canvas = np.zeros([span.stop - span.start for span in window], np.uint8)
    if shared := overlap(window, place):
        canvas[shared[0]] = mask[shared[1]]
    return canvas


EFFECT = Effect(sample, apply, needs=("objects",), substitutes=("motion_blur",))
