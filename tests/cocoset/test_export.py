"""YOLO and COCO exports, as supervision and pycocotools read them."""

import json

import cv2
import numpy as np
import pytest
import supervision as sv
import yaml
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

from cluttergen.cli import run_command
from cocoset import masks
from cocoset.coco import read_dataset
from cocoset.errors import UserError
from cocoset.exports.job import export_dataset
from cocoset.exports.outlines import centre_outline, edge_outlines

CLASSES = ["no", "007", "a: b", "é #1"]
RING, CUT, SLIVER = (np.zeros((48, 64), bool) for _ in range(3))
RING[4:28, 4:28], RING[10:22, 10:22] = True, False
CUT[20:48, 36:64], CUT[:, 46:54] = True, False
SLIVER[40, 2:5] = True
SMALL_MASKS = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=14)).filter(np.any)


@pytest.fixture
def source(tmp_path):
    """As `generate --val-share` leaves it: the shapes in train, and an empty picture in val."""
    folder = tmp_path / "source"
    (folder / "images").mkdir(parents=True)
    images = [{"id": n, "file_name": f"images/{n:06d}.jpg", "width": 64, "height": 48} for n in range(2)]
    for image in images:
        Image.new("RGB", (64, 48), "red").save(folder / image["file_name"])
    annotations = [
        {"image_id": 0, "category_id": category, "iscrowd": crowd, "segmentation": masks.encode(mask)}
        for mask, category, crowd in ((RING, 5, 0), (CUT, 7, 0), (SLIVER, 6, 1))
    ]
    categories = [{"id": number, "name": name} for number, name in enumerate(CLASSES, 5)]
    document = {"images": images, "annotations": annotations, "categories": categories}
    for name, content in {"coco_annotations": document, "val": {"images": images[1:]}, "dataset": {}}.items():
        (folder / f"{name}.json").write_text(json.dumps(content))
    return folder


def export(source, kind, *options):
    out = source.parent / f"as {kind}"
    run_command("export", source, "--format", kind, "--out", out, *options)
    return out


def edit(source, change):
    document = json.loads((source / "coco_annotations.json").read_text())
    change(document)
    (source / "coco_annotations.json").write_text(json.dumps(document))


def from_yolo(out, split="train"):
    dataset = sv.DetectionDataset.from_yolo(
        str(out / "images" / split), str(out / "labels" / split), str(out / "data.yaml")
    )
    return dataset.classes, [detections for _, _, detections in dataset]


def test_yolo_keeps_a_hole_both_pieces_the_names_and_the_split(source, capsys):
    out = export(source, "yolo")
    classes, [found] = from_yolo(out)
    assert (classes, found.class_id.tolist()) == (CLASSES, [0, 2])
    assert (found.mask[0] == RING).all()
    # The line between the pieces is one pixel wide for this reader.
    assert (found.mask[1][CUT].all(), found.mask[1][~CUT].sum()) == (True, 8)
    assert [len(each) for each in from_yolo(out, "val")[1]] == [0]
    document = yaml.safe_load((out / "data.yaml").read_bytes())
    assert (document["train"], document["val"]) == ("images/train", "images/val")
    assert "left out: 1" in capsys.readouterr().err
    assert list(read_dataset(out).class_names.values()) == CLASSES
    assert (out / "images/train/000000.jpg").read_bytes() == (source / "images/000000.jpg").read_bytes()


def test_a_yolo_dataset_can_be_distorted_and_exported_again(source, tmp_path):
    out = export(source, "yolo")
    run_command("distort", out / "images/train", "--out", tmp_path / "noisy", "--only", "noise")
    again = tmp_path / "again"
    run_command("export", tmp_path / "noisy", "--format", "yolo", "--out", again)
    first, second = (
        np.array((each / "labels/train/000000.txt").read_text().split(), float) for each in (out, again)
    )
    np.testing.assert_allclose(second, first, atol=1e-4)


def test_yolo_boxes(source):
    _, [found] = from_yolo(export(source, "YOLO", "--boxes"))
    assert found.mask is None
    np.testing.assert_allclose(found.xyxy, [[4, 4, 28, 28], [36, 20, 64, 48]], atol=1e-3)


def test_coco_polygons_are_the_masks_exactly(source):
    out = export(source, "coco")
    train, val = (COCO(out / f"annotations/instances_{split}.json") for split in ("train", "val"))
    found = train.loadAnns(train.getAnnIds(imgIds=[1]))
    assert [(train.cats[a["category_id"]]["name"], len(a["segmentation"]), a["iscrowd"]) for a in found] == [
        ("no", 1, 0),
        ("a: b", 2, 0),
        ("007", 1, 1),
    ]
    assert np.array_equal([train.annToMask(each) for each in found], [RING, CUT, SLIVER])
    assert (len(val.imgs), len(val.anns)) == (1, 0)
    assert (out / "images/val" / val.imgs[1]["file_name"]).is_file()
    assert read_dataset(out / "annotations/instances_val.json").samples[0].picture().shape == (48, 64, 3)


@given(SMALL_MASKS)
def test_any_mask_survives_as_coco_polygons(mask):
    polygons = [piece.ravel().tolist() for piece in edge_outlines(masks.encode(mask))]
    assert len(polygons) == cv2.connectedComponents(mask.astype(np.uint8))[0] - 1
    assert (coco_mask.decode(coco_mask.merge(coco_mask.frPyObjects(polygons, *mask.shape))) == mask).all()


@given(SMALL_MASKS)
def test_any_mask_survives_as_a_yolo_polygon_but_for_lines_between_pieces(mask):
    outline = centre_outline(masks.encode(mask))
    assert len(outline) >= 3
    assert (outline.round() == outline.astype(int)).all()
    drawn = sv.polygon_to_mask(outline.astype(np.int32), mask.shape[::-1]).astype(bool)
    assert drawn[mask].all()
    pieces = cv2.connectedComponents(mask.astype(np.uint8))[0] - 1
    assert drawn[~mask].sum() <= (pieces - 1) * max(mask.shape)


def test_pictures_of_one_name_stay_apart_and_phone_photos_are_turned(source):
    stored, exif = np.zeros((64, 48, 3), np.uint8), Image.Exif()
    stored[:32], exif[0x0112] = 255, 6
    Image.fromarray(stored).save(source / "000000.JPG", exif=exif)
    edit(source, lambda document: document["images"][1].update(file_name="000000.JPG"))
    (source / "val.json").unlink()
    out = export(source, "yolo")
    rows = {path.stem: len(path.read_text().splitlines()) for path in out.glob("labels/train/*")}
    assert rows == {"000000": 2, "000000-1": 0}
    with Image.open(out / "images/train/000000-1.jpg") as turned:
        assert (turned.size, dict(turned.getexif())) == ((64, 48), {})
        assert turned.getpixel((5, 5))[0] < 9 < 246 < turned.getpixel((60, 5))[0]
    assert yaml.safe_load((out / "data.yaml").read_bytes())["val"] == "images/train"


def test_a_box_is_never_passed_off_as_a_mask_and_a_failure_leaves_nothing(source):
    edit(source, lambda document: document["annotations"][1].update(segmentation=[], bbox=[1, 2, 3, 4]))
    with pytest.raises(UserError, match=r"000000\.jpg.*--boxes"):
        export(source, "yolo")
    assert list(source.parent.iterdir()) == [source]
    found = COCO(export(source, "coco") / "annotations/instances_train.json").anns[2]
    assert (found["segmentation"], found["bbox"]) == ([], [1, 2, 3, 4])


def test_a_users_files_are_never_overwritten(source, command):
    before = {path: path.read_bytes() for path in source.rglob("*.*")}
    refused = command("export", source, "--format", "coco", "--out", source, status=2)
    assert "holds other files" in refused.stderr
    with pytest.raises(UserError, match="holds other files"):
        run_command("export", source, "--format", "yolo", "--out", source / "val.json")
    assert {path: path.read_bytes() for path in source.rglob("*.*")} == before


def test_nor_are_files_that_arrive_during_an_export(source, tmp_path):
    def write(job):
        (job.out / "data.yaml").write_text("ours")
        (tmp_path / "out/data.yaml").write_text("theirs")

    with pytest.raises(UserError, match="holds other files"):
        export_dataset(source, tmp_path / "out", write)
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["theirs"]


def test_a_test_split_stays_out_of_training(source):
    (source / "val.json").rename(source / "test.json")
    out = export(source, "yolo")
    assert sorted(path.parts[-2:] for path in out.glob("images/*/*")) == [
        ("test", "000001.jpg"),
        ("train", "000000.jpg"),
    ]


def test_what_a_killed_export_left_is_removed(source):
    (source.parent / "as coco/.export-killed.partial/images").mkdir(parents=True)
    assert sorted(path.name for path in export(source, "coco").iterdir()) == ["annotations", "images"]


def test_roboflows_export_becomes_yolo(public_data, tmp_path):
    run_command("export", public_data / "roboflow", "--format", "yolo", "--boxes", "--out", tmp_path)
    truth = COCO(public_data / "roboflow/_annotations.coco.json")
    classes, found = from_yolo(tmp_path)
    assert classes.count("facade") == 1
    assert sorted(classes[number] for each in found for number in each.class_id) == sorted(
        truth.cats[each["category_id"]]["name"] for each in truth.anns.values()
    )
