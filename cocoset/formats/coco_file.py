"""Reading a COCO file, ours or a labelling tool's."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from cocoset import masks
from cocoset.dataset import Dataset
from cocoset.errors import UserError
from cocoset.formats import label_studio
from cocoset.formats.coco_pictures import Pictures
from cocoset.formats.json_stream import top_level
from cocoset.samples import Sample, Spool
from cocoset.shelf import Shelf


def read_coco(path: Path) -> Dataset:
    try:
        contents = _Contents(path)
        if not contents.images:
            raise UserError(f"{path} lists no images. Export the labels in the COCO format.")
        pictures = Pictures(path, contents.images[0]["file_name"])
        return Dataset(path, contents.header, Spool(pictures.folder, _samples(path, contents, pictures)))
    except KeyError as error:
        raise UserError(f"{path} is not a COCO dataset: it lacks the key {error} somewhere.") from None
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise UserError(f"{path} is not a COCO dataset: {error}.") from None


class _Contents:
    """One pass over the file, whose lists may come in any order."""

    def __init__(self, path: Path) -> None:
        self.header: dict[str, Any] = {}
        self.images, self._runs = Shelf(), Shelf()
        self.unclaimed: dict[str, list[int]] = defaultdict(list)
        """By image id, where its runs of annotations lie."""
        # Ids are compared as text, since some tools quote them in one list and not in the other.
        for image_id, entries in groupby(self._annotations(path), lambda entry: str(entry["image_id"])):
            self.unclaimed[image_id].append(self._runs.add(list(entries)))

    def _annotations(self, path: Path) -> Iterator[dict[str, Any]]:
        for key, value in top_level(path, ("images", "annotations")):
            if key == "annotations":
                yield _with_whole_ids(value)
            elif key == "images":
                self.images.add(_with_whole_ids(value))
            elif key == "categories":
                self.header[key] = list(map(_with_whole_ids, value))
            else:
                self.header[key] = value

    def claim(self, image_id: str) -> list[dict[str, Any]]:
        return [entry for run in self.unclaimed.pop(image_id, ()) for entry in self._runs[run]]


def _with_whole_ids(entry: dict[str, Any]) -> dict[str, Any]:
    """pandas and MATLAB write the id 7 as 7.0, often in only one of the lists."""
    for key in ("id", "image_id", "category_id"):
        if isinstance(number := entry.get(key), float) and number.is_integer():
            entry[key] = int(number)
    return entry


def _samples(path: Path, contents: _Contents, pictures: Pictures) -> Iterator[Sample]:
    category_ids = {str(number): number for number in Dataset(path, contents.header, []).class_names}
    if len(category_ids) < len(contents.header["categories"]):
        raise UserError(f"{path}: two categories have the same id. Give each its own.")
    if any(category["name"] in (None, "") for category in contents.header["categories"]):
        raise UserError(f"{path}: a category has no name. Give it one, as classes match by name.")
    from_label_studio = label_studio.is_its_export(contents.header)
    seen = set()
    for position in range(len(contents.images)):
        image = pictures.located(contents.images[position])
        if (image_id := str(image["id"])) in seen:
            raise UserError(f"{path}: two images have the id {image['id']!r}.")
        seen.add(image_id)
        sample = Sample(pictures.folder, image, contents.claim(image_id))
        if from_label_studio:
            label_studio.turn_upright(sample)
        for annotation in sample.annotations:
            if (category := str(annotation["category_id"])) not in category_ids:
                raise UserError(f"{path}: category_id {category} is not under `categories`.")
            annotation.update(image_id=image["id"], category_id=category_ids[category])
            try:
                _complete(annotation, sample)
            except (KeyError, TypeError, ValueError) as error:
                reason = f"it lacks {error}" if isinstance(error, KeyError) else error
                raise UserError(
                    f"{path}: an annotation of {image['file_name']} is wrong: {reason}."
                ) from None
        yield sample
    if contents.unclaimed:
        raise UserError(f"{path}: image_id {next(iter(contents.unclaimed))} is not listed under `images`.")


def _complete(annotation: dict[str, Any], sample: Sample) -> None:
    annotation["iscrowd"] = int(annotation.get("iscrowd") or 0)
    segmentation = annotation.get("segmentation") or []
    if isinstance(segmentation, dict):
        size = [sample.image["height"], sample.image["width"]]
        segmentation["size"] = list(map(int, segmentation["size"]))
        if segmentation["size"] != size:
            raise ValueError(f"its mask has size {segmentation['size']}, not {size}")
    elif not all(isinstance(polygon, list) for polygon in segmentation):
        raise ValueError("its segmentation is neither RLE nor a list of polygons, [[x1, y1, x2, y2, …]]")
    elif masks.polygons(segmentation):
        annotation["segmentation"] = [list(map(float, polygon)) for polygon in segmentation]
    else:
        annotation.pop("segmentation", None)
    derive = not annotation.get("bbox") or annotation.get("area") is None
    rle = sample.rle(annotation) if derive else None
    if rle and not annotation.get("bbox"):
        annotation["bbox"] = masks.box(rle)
    _, _, width, height = annotation["bbox"] = list(map(float, annotation["bbox"]))
    if annotation.get("area") is None:
        annotation["area"] = masks.area(rle) if rle else width * height
    elif isinstance(annotation["area"], str):
        annotation["area"] = float(annotation["area"])
