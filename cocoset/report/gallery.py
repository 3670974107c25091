"""An image of a dataset, with its layers and labels, as the page shows it."""

from collections.abc import Callable, Mapping
from typing import Any

from numpy.typing import NDArray

from cocoset.errors import UserError
from cocoset.report.pictures import data_address, depth_layer, shape
from cocoset.report.survey import distortions, tags
from cocoset.samples import Sample
from cocoset.visibility import visible_share

DepthReader = Callable[[Sample], NDArray[Any] | None]


def figure(
    sample: Sample,
    reason: str,
    class_numbers: Mapping[int, int],
    read_depth: DepthReader,
    problems: list[str],
) -> dict[str, Any]:
    width, height = sample.image["width"], sample.image["height"]
    shown = {
        "name": sample.image["file_name"],
        "reason": reason,
        "window": [0, 0, width, height],
        "src": data_address(sample.picture()),
        "tags": tags(sample),
        "distortions": [_described(each) for each in distortions(sample)],
        "shapes": [
            {
                **shape(each["bbox"], sample.rle(each), max(width, height)),
                "class": class_numbers[each["category_id"]],
                "crowd": bool(each["iscrowd"]),
                "visible": visible_share(each),
            }
            for each in sample.annotations
        ],
    }
    # The picture is worth showing without a layer that is damaged.
    for layer, read in (("clean", _clean), ("depth", lambda sample: _depth(sample, read_depth))):
        try:
            shown[layer] = read(sample)
        except UserError as error:
            problems.append(str(error))
    return shown


def _clean(sample: Sample) -> str | None:
    differs = distortions(sample) and sample.file("render_file")
    return data_address(sample.picture(undistorted=True)) if differs else None


def _depth(sample: Sample, read_depth: DepthReader) -> dict[str, Any] | None:
    depth = read_depth(sample)
    layer = None if depth is None else depth_layer(depth)
    return layer and {**layer, "metric": not sample.image.get("depth_is_relative")}


def _described(distortion: Mapping[str, Any]) -> list[str]:
    """Its name, and those of its parameters that are single numbers."""
    numbers = {key: value for key, value in distortion.items() if isinstance(value, int | float)}
    return [
        distortion["name"],
        ", ".join(f"{key} {value:.3g}" for key, value in numbers.items() if key != "seed"),
    ]
