"""One list of categories, and one of licences, for several datasets."""

from collections.abc import Callable
from typing import Any

from cocoset.coco import Dataset
from cocoset.dataset import name_key
from cocoset.errors import UserError
from cocoset.samples import Sample
from cocoset.store import INFO


class MergedHeader:
    def __init__(self) -> None:
        self._categories: dict[str, dict[str, Any]] = {}
        self._licences: list[dict[str, Any]] = []

    def add(self, dataset: Dataset) -> Callable[[Sample], Sample]:
        """Returns the function that gives its samples the merged ids, and takes their annotations' own."""
        categories = {each["id"]: self._category_id(each, dataset) for each in dataset.header["categories"]}
        listed = (each for each in dataset.header.get("licenses") or () if isinstance(each, dict))
        licences = {each.get("id"): self._licence_id(each) for each in listed}

        def translate(sample: Sample) -> Sample:
            image = dict(sample.image)
            if (licence := image.pop("license", None)) in list(licences):
                image["license"] = licences[licence]
            annotations = [
                _without_id(each) | {"category_id": categories[each["category_id"]]}
                for each in sample.annotations
            ]
            return Sample(sample.folder, image, annotations)

        return translate

    def entries(self) -> dict[str, Any]:
        header = {"info": INFO, "categories": list(self._categories.values())}
        licences = [{"id": number, **licence} for number, licence in enumerate(self._licences, 1)]
        return header | ({"licenses": licences} if licences else {})

    def _category_id(self, category: dict[str, Any], dataset: Dataset) -> int:
        key = name_key(str(category["name"]))
        merged = self._categories.setdefault(key, category | {"id": len(self._categories) + 1})
        if points := category.get("keypoints"):
            if not merged.get("keypoints"):
                merged.update(keypoints=points, skeleton=category.get("skeleton", []))
            elif merged["keypoints"] != points:
                raise UserError(
                    f"{dataset.path}: {category['name']} has the keypoints {points}, and in an earlier "
                    f"dataset {merged['keypoints']}. Give both the same list, or rename the class."
                )
        return int(merged["id"])

    def _licence_id(self, licence: dict[str, Any]) -> int:
        if (terms := _without_id(licence)) not in self._licences:
            self._licences.append(terms)
        return self._licences.index(terms) + 1


def _without_id(entry: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if key != "id"}
