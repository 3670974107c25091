"""COCO with polygons, in the layout that labelling tools import."""

from functools import partial
from typing import Any

from cocoset import masks
from cocoset.assembly import coco_writer
from cocoset.exports.job import Export
from cocoset.exports.outlines import edge_outlines
from cocoset.exports.pictures import copy_picture
from cocoset.samples import Sample

_HEADER_CREDITS, _IMAGE_CREDITS = ("info", "licenses"), ("license", "flickr_url")


def write(export: Export) -> None:
    # CVAT and pycocotools take the id 0 for none, so every id counts from 1.
    categories = [
        {"id": number, "name": name, "supercategory": ""} for number, name in enumerate(export.classes, 1)
    ]
    for split, dataset in export.splits.items():
        header = {"info": {}, **_picked(dataset.header, _HEADER_CREDITS), "categories": categories}
        work = partial(_write_sample, export, split, export.class_numbers(split))
        with coco_writer(export.folder("annotations") / f"instances_{split}.json", header) as add:
            for number, (image, annotations) in enumerate(export.each_sample(split, work), 1):
                owned = [{"image_id": number, **each} for each in annotations]
                add({"image": {"id": number, **image}, "annotations": owned})


def _write_sample(
    export: Export, split: str, numbers: dict[Any, int], sample: Sample, stem: str
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    picture = copy_picture(sample, export.folder("images", split), stem)
    annotations = [
        {
            "category_id": numbers[each["category_id"]] + 1,
            **_picked(each, ("bbox", "area", "iscrowd")),
            "segmentation": [] if export.boxes else _polygons(sample, each),
        }
        for each in sample.annotations
    ]
    image = {"file_name": picture.name, **_picked(sample.image, ("width", "height", *_IMAGE_CREDITS))}
    return image, annotations


def _polygons(sample: Sample, annotation: dict[str, Any]) -> list[list[float]]:
    if drawn := masks.polygons(annotation.get("segmentation")):
        return drawn
    rle = sample.rle(annotation)
    return [piece.ravel().tolist() for piece in edge_outlines(rle)] if rle and masks.area(rle) else []


def _picked(entry: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: entry[key] for key in keys if key in entry}
