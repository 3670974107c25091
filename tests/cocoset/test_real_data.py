"""Datasets laid out as labelling tools save them."""

import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from cocoset import masks
from cocoset.coco import read_dataset, spool_dataset, spool_splits
from cocoset.errors import UserError
from cocoset.samples import Sample, Spool

BOX_ROW = "1 0.75 0.5 0.5 1\n"
POLYGON_ROW = "0 0.5 0 1 0 1 1 0.5 1\n"
RIGHT_HALF = [20, 0, 20, 20]
NAMES = "names: [cup, bowl]\n"


def lay_out(folder, files):
    """None stands for a photo that is displayed at 40x20, white on its right half."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            picture, exif = np.zeros((20, 40, 3), np.uint8), Image.Exif()
            picture[:, 20:] = 255
            if "phone" in name:
                picture, exif[0x0112] = np.rot90(picture), 6
            Image.fromarray(picture).save(path, exif=exif)
        else:
            path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())


def coco(*names, annotation=None, size=(40, 20), **header):
    images = [
        {"id": n, "file_name": name, "width": size[0], "height": size[1]} for n, name in enumerate(names)
    ]
    entry = {"id": 0, "image_id": 0, "category_id": 0, "bbox": RIGHT_HALF, "segmentation": []}
    categories = [{"id": 0, "name": "bowl"}]
    return {"images": images, "annotations": [entry | (annotation or {})], "categories": categories, **header}


def labels(dataset):
    return {
        sample.file().stem: [(dataset.class_names[a["category_id"]], a["bbox"]) for a in sample.annotations]
        for sample in dataset.samples
    }


def covers_the_white_half(sample):
    return (masks.decode(sample.rle(sample.annotations[0])) == (sample.picture()[..., 0] > 128)).all()


@pytest.mark.parametrize(
    ("coco_file", "file_name", "picture"),
    [
        ("annotations/instances_default.json", "é 1.jpg", "images/default/é 1.jpg"),
        ("annotations/instances_day_2.json", "sub/é 1.jpg", "images/day_2/sub/é 1.jpg"),
        ("train/_annotations.coco.json", "é 1.jpg", "train/é 1.jpg"),
        ("result.json", "images\\é 1.jpg", "images/é 1.jpg"),
        ("result.json", "images\\1/é 1.jpg", "images/é 1.jpg"),
        ("result.json", "..\\..\\label-studio\\media\\upload\\4\\é 1.jpg", "images/é 1.jpg"),
        ("result.json", "/data/upload/1/%C3%A9%201.jpg", "images/é 1.jpg"),
        ("result.json", "/data/local-files/?d=é%201.jpg", "images/é 1.jpg"),
        ("result.json", "s3://bucket/é 1.jpg?signature=a/b", "images/é 1.jpg"),
        ("labels.json", "Photos/E\u0301 1.JPG", "photos/é 1.jpg"),
    ],
)
def test_coco_pictures_are_found_as_each_tool_names_them(tmp_path, coco_file, file_name, picture):
    lay_out(tmp_path, {coco_file: coco(file_name), picture: None})
    [sample] = read_dataset(tmp_path).samples
    assert sample.file().samefile(tmp_path / picture)
    assert "segmentation" not in sample.annotations[0]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (("left/a.jpg", "right/a.jpg"), "both left/a.jpg and right/a.jpg"),
        (("val/b.jpg",), "val/b.jpg is missing"),
    ],
)
def test_another_picture_of_the_same_name_is_not_taken(tmp_path, names, cause):
    lay_out(tmp_path, {"result.json": coco(*names), "images/a.jpg": None, "train/b.jpg": None})
    with pytest.raises(UserError, match=cause):
        read_dataset(tmp_path)


def test_label_studios_polygons_sit_on_a_phone_photo(tmp_path):
    # It multiplies shares of the displayed photo by the stored size, 20x40.
    shape = {"segmentation": [[10, 0, 20, 0, 20, 40, 10, 40]], "bbox": [10, 0, 10, 40], "area": 400}
    document = coco("images/phone.jpg", annotation=shape, size=(20, 40), info={"contributor": "Label Studio"})
    document["images"].append({"id": 1, "file_name": "images/empty.jpg", "width": None, "height": None})
    lay_out(tmp_path, {"result.json": document, "images/phone.jpg": None, "images/empty.jpg": None})
    dataset = read_dataset(tmp_path)
    assert labels(dataset) == {"phone": [("bowl", RIGHT_HALF)], "empty": []}
    assert covers_the_white_half(dataset.samples[0])
    assert dataset.samples[1].picture().shape == (20, 40, 3)


def test_numbers_in_quotes_are_numbers(tmp_path):
    shape = {"segmentation": [["20", "0", "40", "0", "40", "20.0", "20", "20"]], "category_id": "0"}
    lay_out(tmp_path, {"labels.json": coco("a.jpg", annotation=shape, size=("40", "20")), "a.jpg": None})
    dataset = read_dataset(tmp_path)
    assert labels(dataset) == {"a": [("bowl", RIGHT_HALF)]}
    assert covers_the_white_half(dataset.samples[0])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"categories": [{"id": 0, "name": None}]}, "has no name"),
        ({"categories": [{"id": 0, "name": "a"}, {"id": 0, "name": "b"}]}, "same id"),
        ({"annotations": {"0": []}}, "must be a list"),
        ({"annotation": {"bbox": [0, 0, "n/a", 1]}}, "annotation of a.jpg.*n/a"),
    ],
)
def test_a_bad_coco_file_is_explained(tmp_path, changes, cause):
    lay_out(tmp_path, {"labels.json": coco("a.jpg", **changes), "a.jpg": None})
    with pytest.raises(UserError, match=cause):
        read_dataset(tmp_path)


def test_roboflows_root_names_its_splits(tmp_path):
    for split in ("train", "valid", "test"):
        lay_out(tmp_path / split, {"_annotations.coco.json": coco(f"{split}.jpg"), f"{split}.jpg": None})
    with pytest.raises(UserError, match=r"test/.*train/.*valid/_annotations"):
        read_dataset(tmp_path)
    assert list(labels(read_dataset(tmp_path / "valid"))) == ["valid"]
    assert list(labels(spool_splits(tmp_path)["val"])) == ["valid"]


def test_public_exports_are_read_as_the_json_module_reads_them(public_data):
    for path in (public_data / "roboflow/_annotations.coco.json", public_data / "coco/coco_annotations.json"):
        document, dataset = json.loads(path.read_bytes()), read_dataset(path.parent)
        assert [sample.image for sample in dataset.samples] == document["images"]
        found = {each["id"]: each for sample in dataset.samples for each in sample.annotations}
        assert found == {each["id"]: each for each in document["annotations"]}


def two_splits(train, val, train_labels, val_labels):
    return {
        f"{train}/a.jpg": None,
        f"{train_labels}/a.txt": BOX_ROW,
        f"{val}/b.PNG": None,
        f"{val_labels}/b.txt": "",
    }


ULTRALYTICS = two_splits("images/train", "images/val", "labels/train", "labels/val")
ROBOFLOW = two_splits("train/images", "valid/images", "train/labels", "valid/labels")
YOLO_LAYOUTS = {
    "ultralytics": (
        {
            "pots.yaml": "path: ../datasets/pots\ntrain: images/train\nval: images/val\ntest:\n"
            "names:\n  1: bowl\n  0: cup\n",
            **ULTRALYTICS,
        },
        ["images/val", "labels/val"],
    ),
    "roboflow": (
        {
            "data.yaml": "train: ../train/images\nval: ../valid/images\ntest: ../test/images\n"
            f"nc: 2\n{NAMES}",
            "README.roboflow.txt": "Words",
            **ROBOFLOW,
        },
        ["valid", "valid/images", "valid/labels"],
    ),
    "from another machine": (
        {
            "Data.YML": f"\ufefftrain: C:\\me\\Train\\images\r\nval: [/content/valid/images/]\r\n{NAMES}",
            **ROBOFLOW,
        },
        ["valid"],
    ),
    "cvat for ultralytics": (
        {
            "data.yaml": f"path: .\nTrain: Train.txt\nValidation: Validation.txt\n{NAMES}",
            "Train.txt": "data/images/train/a.jpg\n",
            "Validation.txt": "data/images/val/b.PNG\n",
            **ULTRALYTICS,
        },
        ["images/val", "Validation.txt"],
    ),
    "cvat": (
        {
            "obj.names": "cup\r\nbowl\r\n\r\n",
            "obj.data": "classes = 2\n",
            "valid.txt": "data/obj_valid_data/b.PNG\n",
            **two_splits("obj_train_data", "obj_valid_data", "obj_train_data", "obj_valid_data"),
        },
        ["obj_valid_data", "valid.txt"],
    ),
}


@pytest.mark.parametrize("tool", YOLO_LAYOUTS)
def test_yolo_splits_are_kept_apart(tmp_path, tool, capsys):
    files, val_places = YOLO_LAYOUTS[tool]
    root = tmp_path / "images" / "mes données"
    lay_out(root, files)
    for source in (root, root / next(iter(files))):
        assert labels(read_dataset(source)) == {"a": [("bowl", RIGHT_HALF)]}
        assert "reading its train split" in capsys.readouterr().err
    for dataset in [read_dataset(root, "val"), *(read_dataset(root / place) for place in val_places)]:
        assert labels(dataset) == {"b": []}
    assert {name: list(labels(each)) for name, each in spool_splits(root).items()} == {
        "train": ["a"],
        "val": ["b"],
    }


def test_a_folder_of_several_splits_does_not_merge_them(tmp_path):
    lay_out(tmp_path, {"classes.txt": "cup\nbowl", **ULTRALYTICS})
    assert list(labels(read_dataset(tmp_path / "images"))) == ["a"]


def test_label_studios_yolo_has_masks_boxes_and_negatives(tmp_path):
    notes = {"categories": [{"id": 0, "name": "cup"}, {"id": 7, "name": "007"}]}
    files = {
        "classes.txt": "\ufeffcup\n007\n",
        "notes.json": notes,
        "images/._phone.jpg": "",
        "labels/empty.txt": "\n",
    }
    files |= dict.fromkeys(["images/phone.jpg", "images/empty.jpg", "images/none.jpg"])
    lay_out(tmp_path, {**files, "labels/Phone.TXT": f"\ufeff{POLYGON_ROW}\r\n7.0\t0.1 0.5 0.4 5e-1 "})
    dataset = read_dataset(tmp_path)
    assert labels(dataset) == {
        "empty": [],
        "none": [],
        "phone": [("cup", RIGHT_HALF), ("007", [0, 5, 12, 10])],
    }
    polygon, box = dataset.samples[2].annotations
    assert covers_the_white_half(dataset.samples[2])
    assert (polygon["area"], box["area"], box["iscrowd"], "segmentation" in box) == (400, 120, 0, False)


def test_class_names_stay_text(tmp_path):
    lay_out(tmp_path, {"data.yaml": "names: [no, 007, 1.10, 'a: b', null]", "images/a.jpg": None})
    assert list(read_dataset(tmp_path).class_names.values()) == ["no", "007", "1.10", "a: b", "null"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"data.yaml": f"{NAMES}kpt_shape: [2, 2]"}, "pose dataset"),
        ({"data.yaml": "nc: 2"}, "`names` must list"),
        ({"data.yaml": "names:\n- a: b"}, "in quotes"),
        ({"data.yaml": f"{NAMES}nc: 3"}, "nc is 3"),
        ({"data.yaml": f"{NAMES}train: gone\nval: images"}, "`train` names is not in"),
        ({"data.yaml": f"{NAMES}val: images\ntest: images"}, "no train split"),
        ({"labels/a.txt": f"{BOX_ROW}0 .5 .5 .2 .2 .4 .4 2"}, "a.txt, line 2: 8 numbers"),
        ({"labels/a.txt": "0 .5 .5 .2 .2 .4 .4 2 .6 .6 2"}, "keypoints"),
        ({"labels/a.txt": "0 .5 .5 .2 .2 0.93"}, "scores"),
        ({"labels/a.txt": "0 20 10 8 8"}, "not pixels"),
        ({"labels/a.txt": "0 nan .5 .2 .2"}, "from 0 to 1"),
        ({"labels/a.txt": "0 0,5 0,5 0,2 0,2"}, "decimal points"),
        ({"labels/a.txt": "0 .5 .5 -.2 .2"}, "negative"),
        ({"labels/a.txt": "2 .5 .5 .2 .2"}, "class 2 is not named"),
        ({"labels/other.txt": BOX_ROW}, "other.txt has no picture"),
        ({"labels.json": "{}"}, "labels.json, data.yaml"),
    ],
)
def test_a_bad_yolo_dataset_is_explained(tmp_path, changes, cause):
    lay_out(tmp_path, {"data.yaml": NAMES, "images/a.jpg": None, **changes})
    with pytest.raises(UserError, match=cause):
        read_dataset(tmp_path)


def test_the_fingerprint_follows_the_labels_and_not_their_place(tmp_path):
    lay_out(tmp_path / "yolo", YOLO_LAYOUTS["roboflow"][0])
    lay_out(tmp_path / "coco", {"labels.json": coco("a.jpg"), "a.jpg": None})
    edits = {"yolo": {"train/labels/a.txt": POLYGON_ROW}, "coco": {"labels.json": coco("a.jpg", "a.jpg")}}
    for kind, edit in edits.items():
        first, copy = spool_dataset(tmp_path / kind).fingerprint(), tmp_path / f"{kind} copy"
        shutil.copytree(tmp_path / kind, copy)
        assert read_dataset(copy).fingerprint() == first
        lay_out(copy, edit)
        assert read_dataset(copy).fingerprint() != first
    assert len({each.fingerprint() for each in spool_splits(tmp_path / "yolo").values()}) == 2


@given(
    st.lists(st.integers(0, 4), max_size=12), st.permutations(["images", "annotations", "categories", "info"])
)
def test_annotations_reach_their_images_in_any_order(tmp_path_factory, owners, keys):
    folder = tmp_path_factory.mktemp("order")
    document = coco(*["a.jpg"] * 5, info={"images": [1], "annotations": {"item": None}})
    [entry] = document["annotations"]
    document["annotations"] = [entry | {"id": n, "image_id": str(owner)} for n, owner in enumerate(owners)]
    lay_out(folder, {"labels.json": {key: document[key] for key in keys}, "a.jpg": None})
    dataset = spool_dataset(folder)
    assert dataset.header == {"info": document["info"], "categories": document["categories"]}
    assert [[each["id"] for each in sample.annotations] for sample in dataset.samples] == [
        [n for n, owner in enumerate(owners) if owner == image] for image in range(5)
    ]


def test_forked_children_read_a_spool_at_once_and_it_takes_no_memory(tmp_path):
    tracemalloc.start()
    spool = Spool(tmp_path, (Sample(tmp_path, {"id": n}, [{"counts": f"{n:999}"}]) for n in range(3000)))
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 3000 * 30

    def read(seed):
        for n in np.random.default_rng(seed).integers(3000, size=3000):
            assert spool[n] == Sample(tmp_path, {"id": n}, [{"counts": f"{n:999}"}])

    children = [multiprocessing.get_context("fork").Process(target=read, args=(seed,)) for seed in range(3)]
    for child in children:
        child.start()
    read(3)
    for child in children:
        child.join()
    assert [child.exitcode for child in children] == [0, 0, 0]
    assert [sample.image["id"] for sample in spool[-2:]] == [2998, 2999]


def test_a_killed_process_leaves_no_shelf_behind(tmp_path):
    script = "import os; from cocoset.shelf import Shelf; s = Shelf(); s.add(1); os.kill(os.getpid(), 9)"
    done = subprocess.run([sys.executable, "-c", script], env={**os.environ, "TMPDIR": str(tmp_path)})
    assert (done.returncode, list(tmp_path.iterdir())) == (-signal.SIGKILL, [])
