"""`check` on datasets, and the damage that a resumed run finds by itself."""

import json
import os
import shutil

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.records import write_shard
from cluttergen.cli import run_command
from cocoset.damage import discard_damaged, record_damage
from cocoset.errors import UserError
from cocoset.store import Store, open_store

FILES = ["images/000001.jpg", "renders/000001.png", "depth/000001.tiff", "instances/000001.png"]
FILES += ["normals/000001.npy", "records/000001.json"]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("whole"))
    write_shard(store.folder, 3)
    record = store.record(1)
    np.save(store.place(1, record["image"], "normals_file", ".npy"), np.zeros((64, 64, 3), np.float32))
    store.commit(1, record)
    store.assemble({"categories": []}, range(3), splits={"train.json": {0, 1}, "val.json": {2}})
    return store.folder


@pytest.fixture
def folder(whole, tmp_path):
    return shutil.copytree(whole, tmp_path / "données 1")


def faults(path):
    with pytest.raises(UserError) as refusal:
        run_command("check", path)
    return [line.strip() for line in str(refusal.value).splitlines()[1:]]


def edit(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document, indent=1))


def test_a_whole_dataset_passes_however_its_json_is_spaced(folder, capsys):
    edit(folder / "coco_annotations.json", lambda _: None)
    before = sorted(folder.rglob("*"))
    run_command("check", folder)
    run_command("check", folder / "coco_annotations.json")
    assert capsys.readouterr().out.count("is whole (images: 3)") == 2
    assert sorted(folder.rglob("*")) == before


@pytest.mark.parametrize("name", FILES)
@given(share=st.floats(0, 1))
def test_a_file_cut_anywhere_is_found_without_decoding(whole, name, share):
    content = (whole / name).read_bytes()
    os.truncate(whole / name, int(share * (len(content) - 1)))
    try:
        [fault] = record_damage(Store(whole), 1, decode=False)
    finally:
        (whole / name).write_bytes(content)
    assert f"{name} is cut short" in fault


@pytest.mark.parametrize("name", [*FILES, "coco_annotations.json", "val.json"])
def test_a_missing_file_is_named(folder, name):
    (folder / name).unlink()
    assert faults(folder) == [f"{folder / name} is missing."]


def garble(path):
    content = bytearray(path.read_bytes())
    content[-40:-20] = bytes(range(20))
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("renders/000001.png", garble),
        ("depth/000001.tiff", garble),
        ("images/000001.jpg", lambda path: cv2.imwrite(str(path), np.zeros((8, 8), np.uint8))),
        ("instances/000001.png", lambda path: cv2.imwrite(str(path), np.zeros((64, 64), np.uint16))),
        (
            "records/000001.json",
            lambda path: edit(path, lambda record: record["annotations"][3].update(area=1)),
        ),
    ],
)
def test_what_only_decoding_shows_is_redone_after_a_check(folder, name, spoil):
    spoil(folder / name)
    assert discard_damaged(Store(folder)) == set()
    [fault] = faults(folder)
    assert "000001" in fault
    assert discard_damaged(Store(folder)) == {1}
    assert Store(folder).completed() == {0, 2}
    assert not (folder / "damaged.json").exists()


def test_a_file_restored_after_a_check_is_kept(whole, folder):
    garble(folder / FILES[1])
    faults(folder)
    shutil.copy(whole / FILES[1], folder / FILES[1])
    assert discard_damaged(Store(folder)) == set()


@pytest.mark.parametrize(
    ("name", "spoil", "words"),
    [
        ("coco_annotations.json", lambda path: os.truncate(path, 5000), "is cut short"),
        (
            "coco_annotations.json",
            lambda path: edit(path, lambda coco: coco["images"].pop()),
            "lacks 1 images",
        ),
        ("train.json", lambda path: edit(path, lambda coco: coco["annotations"].pop()), "differs from"),
        ("records/000001.json", lambda path: path.write_text("[]"), "is not an image's record"),
        ("records/000001.json", lambda path: shutil.copy(path.with_stem("000002"), path), "is the record of"),
    ],
)
def test_labels_that_disagree_are_named(folder, name, spoil, words):
    spoil(folder / name)
    [fault] = faults(folder)
    assert fault.startswith(f"{folder / name} {words}")


def test_another_tools_photos_are_decoded_and_left_alone(tmp_path):
    noise = np.random.default_rng(0).integers(256, size=(48, 64, 3), dtype=np.uint8)
    jpeg = cv2.imencode(".jpg", noise)[1].tobytes()
    photos = {"cut.jpg": jpeg[: len(jpeg) // 2], "phone.jpg": jpeg + b"trailer", "small.jpg": jpeg}
    for name, content in photos.items():
        (tmp_path / name).write_bytes(content)
    images = [{"id": name, "file_name": name, "width": 64, "height": 48} for name in photos]
    images[2]["width"] = 640
    (tmp_path / "labels.json").write_text(json.dumps({"images": images, "annotations": [], "categories": []}))
    cut, small = faults(tmp_path)
    assert "cut.jpg is damaged" in cut
    assert "small.jpg is displayed at 64x48" in small
    assert len(list(tmp_path.iterdir())) == 4


def test_a_worker_that_cannot_see_the_runs_folder_writes_nothing(tmp_path):
    with open_store(tmp_path / "out", {}, {}) as store:
        (tmp_path / "out").rename(tmp_path / "elsewhere")
        with pytest.raises(UserError, match="all workers share"):
            store.commit(0, {})
    assert not (tmp_path / "out").exists()
