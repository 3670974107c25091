"""The splits that `generate`, `distort` and `merge` keep beside a dataset's COCO file."""

from cocoset.dataset import Dataset
from cocoset.formats.json_stream import members
from cocoset.store import ANNOTATIONS, MANIFEST, TRAIN, VAL


def stored_splits(dataset: Dataset) -> dict[str, set[str]]:
    """By each split's file, the `file_name` of its images. Another tool's dataset has none."""
    if dataset.path.name != ANNOTATIONS or not dataset.path.with_name(MANIFEST).exists():
        return {}
    files = map(dataset.path.with_name, (TRAIN, VAL, "test.json"))
    return {file.name: set(members(file, "images.item.file_name")) for file in files if file.exists()}
