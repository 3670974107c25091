"""A mistake as the page shows it: a square of its picture, and what went wrong there."""

from typing import Any

from cocoset.images import read_picture
from cocoset.report.findings import Findings, Mistake, Region
from cocoset.report.pictures import data_address, shape

_CONTEXT = 2.0
"""The square's side over that of what is in it."""
_SMALLEST_SIDE = 96


def close_up(findings: Findings, mistake: Mistake, is_miss: bool) -> dict[str, Any]:
    name, file = findings.files[mistake.image]
    picture = read_picture(file)
    roles = {"label": mistake.label, "detection": mistake.detection}
    regions = {role: region for role, region in roles.items() if region}
    left, top, width, height = window = _window(list(regions.values()), picture.shape[1], picture.shape[0])
    subject = regions["label" if is_miss else "detection"]
    return {
        "name": name,
        "window": window,
        "src": data_address(picture[top : top + height, left : left + width]),
        "class": subject.class_number,
        "cause": mistake.cause,
        "shapes": [
            {
                **shape(region.bbox, region.segmentation, max(width, height)),
                "class": region.class_number,
                "role": role,
                "score": region.score,
                "visible": region.visible,
            }
            for role, region in regions.items()
        ],
    }


def _window(regions: list[Region], width: int, height: int) -> list[int]:
    spans = [
        (
            min(each.bbox[axis] for each in regions),
            max(each.bbox[axis] + each.bbox[axis + 2] for each in regions),
        )
        for axis in (0, 1)
    ]
    side = round(max(_SMALLEST_SIDE, *(_CONTEXT * (end - start) for start, end in spans)))
    corner = [
        max(0, min(round((start + end - side) / 2), limit - side))
        for (start, end), limit in zip(spans, (width, height), strict=True)
    ]
    return [*corner, min(side, width), min(side, height)]
