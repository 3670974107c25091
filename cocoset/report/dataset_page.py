"""The page about a dataset."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cocoset.coco import Dataset, spool_dataset
from cocoset.dataset import name_key
from cocoset.report.choosing import at_random, for_gallery
from cocoset.report.distributions import histograms, position_grids
from cocoset.report.gallery import DepthReader, figure
from cocoset.report.looks import OBJECT_ROW, PICTURE_ROW, measure_looks
from cocoset.report.opening import open_each
from cocoset.report.photos import open_photos
from cocoset.report.pictures import css_colour
from cocoset.report.survey import Survey, Table

_MEASURED = 300
"""The most pictures of each side whose pixels are measured."""
_MEASURED_SIDE = 512
_MAX_TAGS = 50
_REAL_PICTURES_SHARE = 0.25


def dataset_page(source: Path, real: Path | None, pictures: int, read_depth: DepthReader) -> dict[str, Any]:
    """The context of dataset.html."""
    problems: list[str] = []
    datasets = [spool_dataset(source), *([open_photos(real, problems)] if real else [])]
    names, numbers = _shared_classes(datasets)
    surveys = [Survey(*pair) for pair in zip(datasets, numbers, strict=True)]
    measured_side = min(_MEASURED_SIDE, *(float(np.median(each.sides)) for each in surveys))
    tables = [[each.objects, each.images, *_looks(each, measured_side, problems)] for each in surveys]
    quotas = pictures, math.ceil(pictures * _REAL_PICTURES_SHARE)
    sides = [
        {
            **_counts(survey, len(names)),
            "measured": len(its_tables[2]),
            "figures": _figures(survey, for_gallery(survey, its_tables, quota), read_depth, problems),
        }
        for survey, its_tables, quota in zip(surveys, tables, quotas, strict=False)
    ]
    classes = [{"name": name, "colour": css_colour(number)} for number, name in enumerate(names)]
    return {
        "source": source.absolute(),
        "real_source": real and real.absolute(),
        "measured_side": round(measured_side),
        "problems": list(dict.fromkeys(problems)),
        "data": {"classes": classes, "sides": sides, "plots": histograms(tables)},
    }


def _shared_classes(datasets: Sequence[Dataset]) -> tuple[list[str], list[dict[int, int]]]:
    """All their classes, matched by name, and for each dataset the place there of each category id."""
    first: dict[str, str] = {}
    for name in (name for each in datasets for name in each.class_names.values()):
        first.setdefault(name_key(name), name)
    places = {key: place for place, key in enumerate(first)}
    numbers = [{id_: places[name_key(name)] for id_, name in each.class_names.items()} for each in datasets]
    return list(first.values()), numbers


def _looks(survey: Survey, side: float, problems: list[str]) -> tuple[Table, Table]:
    samples = survey.dataset.samples
    measured = open_each(
        "Measuring",
        lambda position: measure_looks(samples[position], position, survey.class_numbers, side),
        at_random(len(samples), _MEASURED),
        problems,
    )
    return (
        np.array([whole for whole, _ in measured], PICTURE_ROW),
        np.array([row for _, objects in measured for row in objects], OBJECT_ROW),
    )


def _figures(
    survey: Survey, chosen: dict[int, str], read_depth: DepthReader, problems: list[str]
) -> list[dict[str, Any]]:
    samples = survey.dataset.samples
    return open_each(
        "Drawing",
        lambda position: figure(
            samples[position], chosen[position], survey.class_numbers, read_depth, problems
        ),
        chosen,
        problems,
    )


def _counts(survey: Survey, classes: int) -> dict[str, Any]:
    tags: dict[str, list[tuple[str, int]]] = {}
    for (kind, name), count in survey.tags.most_common():
        if len(listed := tags.setdefault(kind, [])) < _MAX_TAGS:
            listed.append((name, count))
    return {
        "labelled": bool(survey.class_numbers),
        "images": len(survey.dataset.samples),
        "objects": len(survey.objects),
        "crowds": survey.crowds,
        "without_masks": survey.without_masks,
        "empty": len(survey.dataset.samples) - int(np.count_nonzero(survey.images["count"])),
        "by_class": np.bincount(survey.objects["class"], minlength=classes).tolist(),
        "tags": tags,
        "grids": position_grids(survey.objects),
    }
