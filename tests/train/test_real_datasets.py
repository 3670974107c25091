"""Real photos, as labelling tools and phones save them."""

import json

import cv2
import numpy as np
import pytest
from PIL import Image

from cocoset import masks
from cocoset.errors import UserError
from train.classes import open_labelled
from train.examples.decoded import decode
from train.examples.pool import Pool

CLASSES = ["Rouge vif", "blue"]


def edit(folder, change):
    document = json.loads((folder / "labels.json").read_text())
    change(document)
    (folder / "labels.json").write_text(json.dumps(document))
    return folder


def as_rle(annotation):
    left, top, side, _ = annotation["bbox"]
    mask = np.zeros((96, 128), bool)
    mask[top : top + side, left : left + side] = True
    mask[top + 5 : top + 9, left + 5 : left + 9] = False
    annotation["segmentation"] = masks.encode(mask)


def taught(source, renames=None):
    """For each object, its class's name and the channel that is strongest under its mask."""
    pool = Pool([open_labelled(source, renames or {})], CLASSES)
    objects = [each for source in pool for each in decode(source, 111).objects]
    assert all(np.ptp(each.colour) > 170 for each in objects)
    return [(CLASSES[each.class_number], "rgb"[each.colour.argmax()], each.has_mask) for each in objects]


BOTH = [("Rouge vif", "r", True), ("blue", "b", True)]


def test_polygons_in_one_image_and_rle_in_the_next(squares, train, tmp_path):
    data = edit(
        squares(tmp_path / "data", 2), lambda file: [as_rle(each) for each in file["annotations"][2:]]
    )
    assert taught(data) == BOTH * 2
    assert train(tmp_path / "run", [data])["model"]["classes"] == CLASSES


def test_classes_match_by_name_and_strangers_are_named_and_can_be_mapped(squares, train, tmp_path, capsys):
    data = [squares(tmp_path / "data", 1)]
    assert taught(squares(tmp_path / "swapped", 1, names=("ROUGE VIF", "Blue"), ids=(1, 0))) == BOTH
    real = squares(tmp_path / "real", 1, names=("crimson", "Blue"), ids=(1, 0))
    assert train(tmp_path / "a", data, [real])["model"]["classes"] == [*CLASSES, "crimson"]
    assert "no class in --data is named crimson" in capsys.readouterr().err
    assert train(tmp_path / "b", data, [real], rename={"Crimson": "rouge vif"})["model"]["classes"] == CLASSES
    assert taught(real, {"Crimson": "rouge vif"}) == BOTH
    assert taught(real, {"crimson": None}) == BOTH[1:]
    with pytest.raises(UserError, match="no class is named 'scarlet'"):
        train(tmp_path / "c", data, [real], rename={"scarlet": "blue"})


def test_the_mask_sits_on_the_object_in_a_phones_rotated_jpeg(squares, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    squares(tmp_path, 1)
    Image.open(tmp_path / "0.png").rotate(90, expand=True).save(tmp_path / "0.JPG", exif=exif, quality=95)
    assert taught(edit(tmp_path, lambda file: file["images"][0].update(file_name="0.JPG"))) == BOTH


def test_the_user_is_told_how_many_holed_masks_are_crowds(squares, train, tmp_path, capsys):
    def export(file):
        for each in file["annotations"][:3]:
            as_rle(each)
            each["iscrowd"] = 1

    train(tmp_path / "run", real=[edit(squares(tmp_path / "data", 3), export)])
    assert "3 of its annotations will not be trained on" in capsys.readouterr().err


def test_photos_with_no_objects_are_negatives(squares, train, tmp_path):
    empty = edit(squares(tmp_path / "empty", 2), lambda file: file.update(annotations=[], categories=[]))
    train(tmp_path / "run", [squares(tmp_path / "data", 1)], [empty], real_share=1)
    history = json.loads((tmp_path / "run/history.json").read_text())
    assert all(each["loss/box"] == each["loss/mask"] == 0 < each["loss/class"] for each in history)


def test_yolo_trains_on_its_train_split_and_is_scored_on_its_val_split(train, tmp_path):
    for split, row in (("train", "1 0.2 0.2 0.8 0.2 0.8 0.8"), ("val", "1 0.5 0.5 0.6 0.6")):
        for kind in ("images", "labels"):
            (tmp_path / kind / split).mkdir(parents=True)
        cv2.imwrite(str(tmp_path / f"images/{split}/a.jpg"), np.zeros((48, 64, 3), np.uint8))
        (tmp_path / f"labels/{split}/a.txt").write_text(row)
    (config := tmp_path / "data.yaml").write_text(
        "train: images/train\nval: images/val\nnames: [unused, cup]"
    )
    assert train(tmp_path / "run", real=[config], val=config)["model"]["classes"] == ["cup"]
    assert json.loads((tmp_path / "run/history.json").read_text())[-1]["loss/mask"] > 0
    assert json.loads((tmp_path / "run/val_scores.json").read_text())["segm"] is None


@pytest.mark.parametrize("name", ["roboflow", "coco"])
def test_public_exports_train_as_they_are(public_data, train, tmp_path, name):
    [file] = (public_data / name).rglob("*.json")
    document = json.loads(file.read_text())
    used = {each["category_id"] for each in document["annotations"] if not each.get("iscrowd")}
    manifest = train(tmp_path / "run", [public_data / name], steps=3, batch=8)
    assert set(manifest["model"]["classes"]) == {
        each["name"] for each in document["categories"] if each["id"] in used
    }
