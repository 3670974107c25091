"""Real photos to compare with, labelled or not."""

from collections.abc import Iterator
from pathlib import Path

from cocoset.coco import Dataset, spool_dataset
from cocoset.errors import UserError
from cocoset.files import files_under
from cocoset.formats.locate import locate
from cocoset.formats.yolo_layout import YAML_SUFFIXES
from cocoset.images import PICTURE_SUFFIXES, displayed_size
from cocoset.samples import Sample, Spool


def open_photos(source: Path, problems: list[str]) -> Dataset:
    """A folder of bare photos becomes a dataset with no categories."""
    if not _is_bare(source):
        return spool_dataset(source)
    samples = Spool(source, _samples(source, problems))
    if not samples:
        raise UserError(
            f"--real {source} holds no readable pictures ({', '.join(PICTURE_SUFFIXES)}). "
            "Name a folder of photos, or a dataset."
        )
    return Dataset(source, {"categories": []}, samples)


def _is_bare(source: Path) -> bool:
    try:
        locate(source)
    except UserError:
        # Labels that cannot be read must not pass for no labels.
        return source.is_dir() and not files_under(source, (".json", *YAML_SUFFIXES))
    return False


def _samples(folder: Path, problems: list[str]) -> Iterator[Sample]:
    for path in files_under(folder, PICTURE_SUFFIXES):
        try:
            width, height = displayed_size(path)
        except UserError as error:
            problems.append(str(error))
            continue
        yield Sample(
            folder, {"file_name": str(path.relative_to(folder)), "width": width, "height": height}, []
        )
