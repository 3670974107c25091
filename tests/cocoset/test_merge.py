"""`merge` on shards of one run, and on datasets that have nothing in common."""

import json
import os

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocotools.coco import COCO
from scenery import contents

from benchmarks.records import write_shard
from cluttergen.cli import run_command
from cocoset.errors import UserError
from cocoset.shards import shard_indices


@pytest.fixture
def labelled(tmp_path):
    """Writes a dataset whose pictures all have the same names and ids. `shown` maps a grey to a class id."""

    def write(name, categories, shown, image=None, **header):
        (folder := tmp_path / name).mkdir()
        coco = {"images": [], "annotations": [], **header}
        coco["categories"] = [{"id": number, "name": each} for number, each in categories.items()]
        for number, (grey, category) in enumerate(shown.items()):
            cv2.imwrite(str(folder / f"photo {number}.png"), np.full((8, 12), grey, np.uint8))
            entry = {"id": number, "file_name": f"photo {number}.png", "width": 12, "height": 8}
            coco["images"].append(entry | (image or {}))
            if category is not None:
                label = {"id": number, "image_id": number, "category_id": category, "bbox": [1, 1, grey, 4]}
                coco["annotations"].append(label)
        (folder / "labels.json").write_text(json.dumps(coco))
        return folder

    return write


@pytest.fixture
def merge(tmp_path):
    def run(*sources):
        run_command("merge", *sources, "--out", tmp_path / "merged é")
        return tmp_path / "merged é"

    return run


@pytest.fixture
def shards(tmp_path):
    for number in range(3):
        write_shard(tmp_path / str(number), 14, f"{number}/3")
    return [tmp_path / str(number) for number in range(3)]


@given(st.integers(1, 200), st.integers(1, 12), st.sampled_from([0, 1]))
def test_shards_counted_from_0_or_1_hold_each_image_once(images, count, first):
    parts = [shard_indices(images, f"{number}/{count}") for number in range(first, first + count)]
    assert sorted(index for part in parts for index in part) == list(range(images))
    assert max(map(len, parts)) - min(map(len, parts)) <= 1


@pytest.mark.parametrize("shard", ["", "2", "3/2", "0/0", "-1/2", "1/2/3", "a/b"])
def test_a_bad_shard_is_refused(shard):
    with pytest.raises(UserError, match="write I/N"):
        shard_indices(10, shard)


def test_class_a_only_class_b_only_and_nothing(labelled, merge):
    out = merge(
        labelled("a", {1: "Apple"}, {1: 1, 2: 1}),
        labelled("b", {1: "bolt"}, {3: 1}),
        labelled("unlabelled", {}, {4: None}),
        labelled("empty", {}, {}),
        labelled("both", {0: "Bolt ", 7: "apple"}, {5: 0, 6: 7}),
    )
    coco = COCO(out / "coco_annotations.json")
    assert coco.dataset["categories"] == [{"id": 1, "name": "Apple"}, {"id": 2, "name": "bolt"}]
    assert [image["id"] for image in coco.dataset["images"]] == list(range(6))
    assert [annotation["id"] for annotation in coco.dataset["annotations"]] == [1, 2, 3, 4, 5]
    found = {
        cv2.imread(str(out / image["file_name"]))[0, 0, 0]: [
            (coco.cats[each["category_id"]]["name"], each["bbox"][2]) for each in coco.imgToAnns[number]
        ]
        for number, image in coco.imgs.items()
    }
    names = {1: "Apple", 2: "Apple", 3: "bolt", 5: "bolt", 6: "Apple"}
    assert found == {4: [], **{grey: [(name, grey)] for grey, name in names.items()}}
    run_command("check", out)


def test_licences_follow_their_images(labelled, merge):
    sources = [
        labelled(name, {}, {1: None}, {"license": 4}, licenses=[{"id": 4, "name": name}]) for name in "xy"
    ]
    coco = json.loads((merge(*sources) / "coco_annotations.json").read_text())
    names = {licence["id"]: licence["name"] for licence in coco["licenses"]}
    assert [names[image["license"]] for image in coco["images"]] == ["x", "y"]


def test_another_tools_file_keys_stay_inside_the_dataset(labelled, merge, tmp_path):
    keys = {"../up_file": "photo 0.png", "images_file": "photo 0.png", "video_file": "absent.mp4"}
    out = merge(labelled("a", {}, {1: None}, keys))
    [image] = json.loads((out / "coco_annotations.json").read_text())["images"]
    assert [image[key] for key in keys] == ["___up/000000.png", "images_file/000000.png", "absent.mp4"]
    run_command("check", out)


def test_shards_in_any_order_and_twice_over_give_the_whole(shards, merge, tmp_path, capsys):
    write_shard(tmp_path / "whole", 14)
    first = merge(shards[2], shards[0]) / "images/000000.jpg"
    assert "5 of the run's 14 images are in no shard, such as 1" in capsys.readouterr().err
    copied = first.stat().st_mtime_ns
    merged, whole = contents(merge(shards[1], *shards)), contents(tmp_path / "whole")
    assert "given twice, and taken once: 5" in capsys.readouterr().err
    assert first.stat().st_mtime_ns == copied
    assert {path.name for path, _ in merged.items() ^ whole.items()} <= {"dataset.json"}


def test_held_out_images_stay_held_out_beside_other_datasets(labelled, merge, tmp_path):
    write_shard(tmp_path / "renders", 30)
    out = merge(labelled("a", {1: "apple"}, {1: 1}), tmp_path / "renders")
    before, train, val = (
        COCO(file) for file in (tmp_path / "renders/val.json", out / "train.json", out / "val.json")
    )
    held_out = [str(tmp_path / "renders" / image["file_name"]) for image in before.imgs.values()]
    assert [image["merged_from"] for image in val.imgs.values()] == held_out != []
    assert sorted([*train.imgs, *val.imgs]) == list(range(31))
    run_command("check", out)


def test_a_damaged_or_unlike_shard_is_refused_before_anything_is_written(shards, merge, tmp_path):
    os.truncate(shards[1] / "depth/000004.tiff", 100)
    with pytest.raises(UserError, match=r"000004\.tiff is cut short"):
        merge(*shards)
    manifest = shards[2] / "dataset.json"
    manifest.write_text(manifest.read_text().replace('"val_share": 0.1', '"val_share": 0.2'))
    with pytest.raises(UserError, match=r"--val-share: 0\.1, 0\.2"):
        merge(shards[0], shards[2])
    assert not (tmp_path / "merged é").exists()
    with pytest.raises(UserError, match="only reads"):
        run_command("merge", shards[0], "--out", shards[0])


def test_one_class_with_two_sets_of_keypoints_is_refused(labelled, merge):
    sources = [labelled(name, {1: "key"}, {1: 1}) / "labels.json" for name in ("tip", "bow")]
    for file in sources:
        file.write_text(file.read_text().replace('"key"', f'"key", "keypoints": ["{file.parent.name}"]'))
    with pytest.raises(UserError, match="key has the keypoints"):
        merge(*sources)
