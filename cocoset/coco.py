"""Reading any COCO dataset, ours or a labelling tool's."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cocoset import masks
from cocoset.errors import UserError
from cocoset.files import read_json
from cocoset.images import Picture, displayed_size, read_picture

ANNOTATIONS = "coco_annotations.json"


@dataclass(frozen=True)
class Sample:
    """One image's COCO entry and its annotations, each with `bbox`, `area` and `iscrowd`."""

    folder: Path
    image: dict[str, Any]
    annotations: list[dict[str, Any]]

    def file(self, key: str = "file_name") -> Path | None:
        """The file that the entry names under `key`, such as `depth_file`."""
        name = self.image.get(key)
        return self.folder / name.replace("\\", "/") if name else None

    def picture(self, undistorted: bool = False) -> Picture:
        """`undistorted` takes the clean render, where the dataset has one."""
        path = (undistorted and self.file("render_file")) or self.file()
        assert path is not None
        picture = read_picture(path)
        self._check_size(path, picture.shape[1], picture.shape[0])
        return picture

    def check_header(self) -> None:
        """Find most of what `picture` would refuse, without decoding it."""
        for path in filter(None, (self.file(), self.file("render_file"))):
            self._check_size(path, *displayed_size(path))

    def _check_size(self, path: Path, width: int, height: int) -> None:
        if (width, height) != (self.image["width"], self.image["height"]):
            raise UserError(
                f"{path} is displayed at {width}x{height}, but its labels are for "
                f"{self.image['width']}x{self.image['height']}. Export the labels again from this file."
            )

    def rle(self, annotation: dict[str, Any]) -> masks.Rle | None:
        return masks.to_rle(annotation.get("segmentation"), self.image["height"], self.image["width"])


@dataclass(frozen=True)
class Dataset:
    path: Path
    """The COCO file."""
    header: dict[str, Any]
    """All of that file but its images and annotations."""
    samples: list[Sample]

    @property
    def class_names(self) -> dict[int, str]:
        return {category["id"]: str(category["name"]) for category in self.header["categories"]}


def read_dataset(source: Path) -> Dataset:
    """Read a COCO file, or the one in a folder."""
    path = _coco_file(source)
    document = read_json(path)
    try:
        samples = _samples(document, path)
        header = {key: value for key, value in document.items() if key not in ("images", "annotations")}
        dataset = Dataset(path, header, samples)
        used = {annotation["category_id"] for sample in samples for annotation in sample.annotations}
        unknown = used - dataset.class_names.keys()
    except KeyError as error:
        raise UserError(f"{path} is not a COCO dataset: it lacks the key {error} somewhere.") from None
    except (TypeError, ValueError, AttributeError) as error:
        raise UserError(f"{path} is not a COCO dataset: {error}.") from None
    if unknown:
        raise UserError(f"{path}: category_id {unknown.pop()!r} is not listed under `categories`.")
    if not samples:
        raise UserError(f"{path} lists no images.")
    return dataset


def _coco_file(source: Path) -> Path:
    if not source.exists():
        raise UserError(f"{source} does not exist. Name a dataset's folder or its COCO JSON file.")
    if not source.is_dir():
        return source
    if (source / ANNOTATIONS).exists():
        return source / ANNOTATIONS
    if (source / "dataset.json").exists():
        raise UserError(f"{source} is unfinished. Repeat the command that was writing it.")
    candidates = [*source.glob("[!.]*"), *source.glob("annotations/[!.]*")]
    found = sorted(path for path in candidates if path.suffix.lower() == ".json")
    if len(found) != 1:
        names = ", ".join(str(path.relative_to(source)) for path in found) or "no JSON file"
        raise UserError(f"{source} holds {names}. Name the COCO JSON file itself.")
    return found[0]


def _picture_folder(path: Path, first_name: str) -> Path:
    """Beside the COCO file, or else where COCO itself, CVAT and FiftyOne put the pictures."""
    above, split = path.absolute().parent.parent, path.stem.rpartition("_")[2]
    folders = [path.parent, path.parent / "images", path.parent / "data"]
    folders += [above / "images", above / "images" / split, above / split, above]
    return next((each for each in folders if (each / first_name.replace("\\", "/")).is_file()), path.parent)


def _samples(document: dict[str, Any], path: Path) -> list[Sample]:
    samples: dict[Any, Sample] = {}
    folder = _picture_folder(path, document["images"][0]["file_name"]) if document["images"] else path.parent
    for image in document["images"]:
        image.update(width=int(image["width"]), height=int(image["height"]))
        sample = Sample(folder, image, [])
        file = sample.file()
        if file is None or not file.is_file():
            raise UserError(f"{path}: the image {image['file_name']} is missing from {folder}.")
        if samples.setdefault(image["id"], sample) is not sample:
            raise UserError(f"{path}: two images have the id {image['id']!r}.")
    for annotation in document.get("annotations", []):
        if annotation["image_id"] not in samples:
            raise UserError(f"{path}: image_id {annotation['image_id']!r} is not listed under `images`.")
        sample = samples[annotation["image_id"]]
        _complete(annotation, sample, path)
        sample.annotations.append(annotation)
    return list(samples.values())


def _complete(annotation: dict[str, Any], sample: Sample, path: Path) -> None:
    annotation["iscrowd"] = int(annotation.get("iscrowd") or 0)
    segmentation = annotation.get("segmentation")
    size = [sample.image["height"], sample.image["width"]]
    if isinstance(segmentation, dict) and segmentation["size"] != size:
        raise UserError(
            f"{path}: a mask of {sample.image['file_name']} has size {segmentation['size']}, not {size}."
        )
    if segmentation and not isinstance(segmentation, dict) and not all(map(_is_polygon, segmentation)):
        raise UserError(
            f"{path}: a segmentation of {sample.image['file_name']} is neither RLE nor a list of polygons. "
            "Write it as [[x1, y1, x2, y2, …]]."
        )
    derive = not annotation.get("bbox") or annotation.get("area") is None
    rle = sample.rle(annotation) if derive else None
    if rle and not annotation.get("bbox"):
        annotation["bbox"] = masks.box(rle)
    _, _, width, height = annotation["bbox"] = [float(value) for value in annotation["bbox"]]
    if annotation.get("area") is None:
        annotation["area"] = masks.area(rle) if rle else width * height
    elif isinstance(annotation["area"], str):
        annotation["area"] = float(annotation["area"])


def _is_polygon(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(number, int | float) for number in value)
