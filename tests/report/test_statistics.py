"""The numbers and the files of `report`, without a browser."""

import json
import re

import cv2
import numpy as np
import pytest

from cluttergen.reporting import write_report
from cocoset.errors import UserError
from cocoset.report import dataset_page
from cocoset.report.confusions import confusion_table
from cocoset.report.findings import Findings

BOX = (0, (10, 10, 16, 12), {})


def embedded(report):
    return json.loads(re.search(r'id="data">(.*?)</script>', report.read_text())[1])


def group(data, key, name="all"):
    return next(each for each in data["plots"] if each["key"] == key)["groups"][name]


def medians(data, key, name="all"):
    return [each and each["median"] for each in group(data, key, name)["sides"]]


def photos(folder, *pictures):
    folder.mkdir()
    for number, picture in enumerate(pictures):
        cv2.imwrite(str(folder / f"{number}.png"), np.asarray(picture).round().astype(np.uint8))
    return folder


def test_labels_are_measured_and_crowds_left_out(boxes, tmp_path):
    first = [(0, (0, 0, 8, 6), {"visible_fraction": 0.5}), (1, (44, 24, 36, 9), {"visible_fraction": 1})]
    second = [(0, (0, 0, 24, 18), {"visib_fract": 0.7}), (1, (0, 0, 80, 60), {"iscrowd": 1})]
    data = embedded(write_report(boxes(tmp_path, [first, second, []])))
    [side] = data["sides"]
    assert [side[key] for key in ("images", "objects", "crowds", "empty", "by_class")] == [3, 3, 1, 1, [2, 1]]
    assert medians(data, "count") == [1]
    assert medians(data, "size", "0") == [20]
    assert medians(data, "visible", "0") == [60]
    assert [medians(data, key, "1")[0] for key in ("shape", "across", "down")] == [4, 77.5, 47.5]
    assert np.argwhere(side["grids"]["1"]).tolist() == [[5, 9]]
    for summary in (each["groups"]["all"]["sides"][0] for each in data["plots"]):
        assert sum(summary["counts"]) == summary["total"] == 3


def test_colour_is_measured_in_pictures_and_in_masks(boxes, tmp_path):
    folder = boxes(tmp_path, [[(0, (0, 0, 40, 60), {})]])
    picture = np.zeros((60, 80, 3), np.uint8)
    picture[:, :40] = 50, 100, 200
    cv2.imwrite(str(folder / "0.png"), picture)
    data, luma = embedded(write_report(folder)), (0.299 * 200 + 0.587 * 100 + 0.114 * 50) / 2.55
    wanted = {"object_brightness": luma, "brightness": luma / 2, "contrast": luma / 2, "warmth": 75 / 2.55}
    wanted |= {"object_saturation": 75, "saturation": 37.5}
    assert {key: medians(data, key)[0] for key in wanted} == pytest.approx(wanted, abs=0.2)


def test_noise_and_sharpness_of_bare_photos(boxes, tmp_path):
    noisy = np.random.default_rng(0).normal(128, 10, (4, 60, 80))
    real = photos(tmp_path / "real", *noisy)
    (real / "broken.jpg").write_text("no picture")
    report = write_report(boxes(tmp_path / "data", [[BOX]]), real=real)
    data = embedded(report)
    assert medians(data, "noise") == pytest.approx([0, 10], abs=0.6)
    # The Laplacian's weights are -4 and four ones.
    assert medians(data, "sharpness") == pytest.approx([0, 10 * 20**0.5], rel=0.03, abs=0.01)
    assert medians(data, "count") == [1, None]
    assert "broken.jpg is damaged" in report.read_text()


def test_larger_photos_are_measured_at_the_same_size(boxes, tmp_path):
    noisy = np.random.default_rng(0).normal(128, 20, (240, 320))
    data = embedded(write_report(boxes(tmp_path / "data", [[BOX]]), real=photos(tmp_path / "real", noisy)))
    assert medians(data, "noise")[1] == pytest.approx(20 / 4, rel=0.15)


def test_real_classes_match_by_name_and_coverage_counts_them(boxes, tmp_path):
    ours = boxes(tmp_path / "data", [[(0, (0, 0, side, side), {}) for side in range(10, 31)]])
    labels = [[*((1, (0, 0, side, side), {}) for side in (5, 15, 20, 25)), BOX]]
    data = embedded(write_report(ours, real=boxes(tmp_path / "real", labels, names=("washer", "BOLT"))))
    assert [each["name"] for each in data["classes"]] == ["bolt", "nut", "washer"]
    assert data["sides"][1]["by_class"] == [4, 0, 1]
    assert group(data, "size", "0")["covered"] == 0.75
    assert group(data, "size", "2")["covered"] is None


def test_a_sample_shows_the_rare_and_statistics_cover_all(boxes, tmp_path, monkeypatch):
    monkeypatch.setattr(dataset_page, "_MEASURED", 7)
    pictures = [[BOX] for _ in range(200)]
    pictures[50], pictures[60], pictures[70] = [], [BOX] * 3, [(0, (0, 0, 2, 2), {})]
    pictures[80] = [(1, *BOX[1:])]
    folder = boxes(tmp_path, pictures, entry=lambda at: {"distortions": [{"name": "fog"}] * (at == 90)})
    first = write_report(folder, pictures=12).read_bytes()
    [side] = embedded(folder / "report.html")["sides"]
    assert (side["objects"], side["measured"], len(side["figures"])) == (201, 7, 12)
    reasons = {each["name"]: each["reason"] for each in side["figures"]}
    assert [reasons[f"{at}.png"] for at in range(50, 100, 10)] == [
        "fewest objects",
        "most objects",
        "smallest object",
        "example of a class",
        "example of a distortion",
    ]
    assert list(reasons.values()).count("") >= 4
    assert write_report(folder, pictures=12).read_bytes() == first


def test_damaged_files_cost_only_themselves(boxes, tmp_path, capsys):
    folder = boxes(tmp_path, [[BOX]] * 3, entry=lambda at: {"depth_file": "gone.tiff"} if at == 2 else {})
    (folder / "0.png").write_text("cut short")
    [side] = embedded(write_report(folder))["sides"]
    assert ([each["name"] for each in side["figures"]], side["objects"]) == (["1.png", "2.png"], 3)
    messages = capsys.readouterr().err
    assert messages.count("0.png is damaged") == messages.count("gone.tiff") == 1


def test_an_empty_mask_and_a_box_beyond_the_edge(boxes, tmp_path):
    data = embedded(write_report(boxes(tmp_path, [[(0, (5, 5, 0, 0), {}), (1, (90, 70, 8, 8), {})]])))
    assert [each["path"] for each in data["sides"][0]["figures"][0]["shapes"]] == ["", ""]
    assert data["sides"][0]["grids"]["1"][-1][-1] == 1
    assert sum(group(data, "across")["sides"][0]["counts"]) == 2


def test_the_least_confused_of_many_classes_share_a_row():
    pairs = [(number, number, 5) for number in range(25)] + [(number, None, 1) for number in range(5, 25)]
    table = confusion_table(Findings.model_construct(classes=list(map(str, range(25))), confusions=pairs))
    assert table["names"] == [*map(str, range(5, 25)), "5 more"]
    assert np.diag(table["counts"]).tolist() == [5] * 20 + [25, 0]
    assert np.array(table["counts"])[:, -1].tolist() == [1] * 20 + [0, 0]


def test_the_command_replaces_only_its_own_page(boxes, command, tmp_path):
    page = boxes(tmp_path, [[BOX]]) / "report.html"
    page.write_text("<!doctype html>mine")
    assert "--out" in command("report", tmp_path, status=2).stderr
    elsewhere = tmp_path / "new" / "page.html"
    assert str(elsewhere) in command("report", tmp_path / "labels.json", "--out", elsewhere).stdout
    assert page.read_text() == "<!doctype html>mine"
    assert embedded(elsewhere)["sides"][0]["images"] == 1


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("absent", {}, "absent does not exist"),
        ("empty", {}, "not a dataset"),
        ("data", {"real": "empty"}, "no readable pictures"),
        ("data", {"real": "broken"}, "cannot be read"),
        ("data", {"val": "data"}, "use --real"),
        ("data", {"pictures": 0}, "1 or more"),
        ("data", {"out": "data/0.png"}, "not a report"),
        ("run", {"real": "data"}, "use --val"),
        ("run", {"min_score": 50}, "from 0 to 1"),
        ("run", {"min_score": 0.5}, "--val DATASET"),
    ],
)
def test_mistakes_name_their_remedy(boxes, run_folder, tmp_path, monkeypatch, source, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    run_folder(tmp_path / "run")
    boxes(tmp_path / "data", [[BOX]])
    (boxes(tmp_path / "broken", [[BOX]]) / "labels.json").write_text("{")
    with pytest.raises(UserError, match=message):
        write_report(source, **options)
    assert not list(tmp_path.rglob("*.html"))
