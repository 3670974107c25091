"""Pictures and videos in; overlays, detections and first labels out."""

import json
import os
import shutil
import tracemalloc

import cv2
import numpy as np
import pytest
import torch
from detectron2.layers import paste_masks_in_image
from PIL import ExifTags, Image
from pycocotools.coco import COCO

from cocoset import masks
from cocoset.errors import UserError
from cocoset.images import read_picture
from cocoset.overlay import Outline, draw_overlay
from train.framing import pasted
from train.predict.job import predict
from train.predict.video import Video
from train.threshold import choose_min_score

BLANK = np.full((96, 128, 3), 120, np.uint8)
LABELS = "labels/coco_annotations.json"


def film(path, pictures):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 10, pictures[0].shape[1::-1])
    for picture in pictures:
        writer.write(picture)
    writer.release()
    return path


def results(out):
    return json.loads((out / "predictions.json").read_text())


@pytest.fixture(scope="module")
def predicted(run, photos, command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("première fois")
    given, picture = folder / "in", cv2.imread(str(photos / "0.png"))
    (given / "labels").mkdir(parents=True)
    shutil.copy(photos / "0.png", given / "a.png")
    cv2.imwrite(str(given / "A.tif"), cv2.resize(picture, None, fx=5, fy=5))
    cv2.imwrite(str(given / "labels/blank.jpg"), BLANK)
    turned = Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    Image.open(photos / "0.png").rotate(90, expand=True).save(given / "turned.jpg", exif=turned)
    film(given / "10:30 é.MP4", [picture] * 3 + [BLANK] * 3 + [picture])
    (given / "broken.mov").write_text("hello")
    done = command("predict", run, given, "--every", 3, "--coco", "--out", folder / "out", status=2)
    return folder / "out", done


def test_a_video_gets_an_overlay_and_detections_for_every_nth_frame(predicted):
    out, done = predicted
    frames = [each for each in results(out) if "frame" in each]
    seen = [(each["frame"], each["seconds"], bool(each["objects"])) for each in frames]
    assert seen == [(0, 0, True), (3, 0.3, False), (6, 0.6, True)]
    overlay, source = Video(out / frames[0]["overlay"], 1), Video(out.parent / "in/10:30 é.MP4", 3)
    assert overlay.rate == pytest.approx(10 / 3, abs=0.01)
    drawn = [cv2.absdiff(a.picture, b.picture).max() > 80 for a, b in zip(overlay, source, strict=True)]
    assert drawn == [True, False, True]
    assert "broken.mov is damaged" in done.stderr
    assert "val_scores.json recommends" in done.stdout
    assert set(results(out)[-1]) == {"image", "overlay", "objects"}


def test_first_labels_are_the_detections_as_few_cornered_polygons(predicted):
    out, _ = predicted
    coco = COCO(out / LABELS)
    assert "Model-labelled" in coco.dataset["info"]["description"]
    names = [each["file_name"] for each in coco.imgs.values()]
    assert sorted(names) == sorted(each.name for each in (out / "labels").glob("*.??g"))
    assert {"A.png", "a-2.png", "10:30 é-000003.jpg", "labels-overlays-blank.jpg"} < set(names)
    for image, result in zip(coco.imgs.values(), results(out), strict=True):
        assert Image.open(out / "labels" / image["file_name"]).size == (image["width"], image["height"])
        for label, found in zip(coco.imgToAnns[image["id"]], result["objects"], strict=True):
            drawn, mask = coco.annToMask(label), masks.decode(found["segmentation"])
            assert (drawn & mask).sum() > 0.9 * (drawn | mask).sum()
            assert label["area"] == drawn.sum()
            assert len(label["segmentation"][0]) < 2 * 30
            assert label["score"] == pytest.approx(found["score"], abs=1e-4)
            assert coco.cats[label["category_id"]]["name"] == found["class"]
    assert 0 < len({each["image_id"] for each in coco.anns.values()}) < len(coco.imgs)


def test_first_labels_can_be_trained_on(predicted, train, tmp_path):
    manifest = train(tmp_path / "run", real=[predicted[0] / "labels"], steps=1)
    assert set(manifest["model"]["classes"]) == {"Rouge vif", "blue"}


@pytest.mark.parametrize("changed", ["coco_annotations.json", "0.png", "corrected.json"])
def test_labels_are_replaced_only_until_someone_works_on_them(run, photos, tmp_path, changed):
    predict(run, [photos / "1.png"], tmp_path, coco=True)
    predict(run, [photos / "0.png"], tmp_path, coco=True)
    assert not (tmp_path / "labels/1.png").exists()
    (tmp_path / "labels" / changed).write_text("corrected")
    with pytest.raises(UserError, match="corrected labels"):
        predict(run, [photos / "0.png"], tmp_path, coco=True)
    predict(run, [photos / "0.png"], tmp_path)
    assert (tmp_path / "labels" / changed).read_text() == "corrected"


def test_a_video_is_not_held_in_memory(run, tmp_path):
    frame, peaks = np.full((480, 640, 3), 120, np.uint8), []
    for count in (2, 12):
        video = film(tmp_path / f"{count}.mp4", [frame] * count)
        tracemalloc.start()
        predict(run, [video], tmp_path / "out")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 2 * frame.nbytes


def test_a_phones_video_is_read_upright_whatever_its_name(tmp_path):
    content = film(tmp_path / "flat.mp4", [BLANK]).read_bytes()
    matrix = content.index(b"tkhd") + 44
    quarter_turn = np.array([0, 1 << 16, 0, -1 << 16, 0], ">i4").tobytes()
    path = tmp_path / os.fsdecode(b"caf\xe9.mp4")
    path.write_bytes(content[:matrix] + quarter_turn + content[matrix + len(quarter_turn) :])
    assert [each.picture.shape for each in Video(path, 1)] == [(128, 96, 3)]


def test_the_threshold_is_the_users_or_the_runs_or_a_half(run, tmp_path, capsys):
    assert choose_min_score(run, 0) == 0
    assert (
        choose_min_score(run, None) == json.loads((run / "val_scores.json").read_text())["threshold"]["score"]
    )
    assert choose_min_score(tmp_path, None) == 0.5
    (tmp_path / "val_scores.json").write_text('{"threshold": null}')
    assert choose_min_score(tmp_path, None) == 0.5
    assert capsys.readouterr().out.count("0.5, the default") == 2


@pytest.mark.parametrize(("mistake", "named"), [({"every": 0}, "--every 0"), ({"min_score": 50}, "0 to 1")])
def test_a_mistake_is_named_and_writes_nothing(run, photos, tmp_path, mistake, named):
    with pytest.raises(UserError, match=named):
        predict(run, [photos], tmp_path / "out", **mistake)
    assert not (tmp_path / "out").exists()


def test_masks_are_pasted_as_detectron2_pastes_them():
    soft, box = (
        torch.rand(28, 28, generator=torch.Generator().manual_seed(0)),
        torch.tensor([3.3, 7.8, 90, 51.2]),
    )
    expected = paste_masks_in_image(soft[None], box[None], (60, 90))[0]
    assert (pasted(soft, box, torch.arange(60), torch.arange(90)) != expected).sum() < 3


def test_a_cropped_mask_is_drawn_where_the_whole_one_is(photos):
    picture, mask = read_picture(photos / "0.png"), np.zeros((96, 128), bool)
    mask[40:, 100:] = True
    caption = "a caption that is far wider than the picture"
    whole = draw_overlay(picture, [Outline(mask, caption, 0)])
    outlines = [Outline(mask[40:, 100:], caption, 0, (100, 40)), Outline(mask[:0, :0], "empty", 1)]
    assert np.array_equal(whole, draw_overlay(picture, outlines))
    assert not np.array_equal(whole[60, 100], picture[60, 100])
