"""The pages in a real Chromium."""

import json

import cv2
import numpy as np
import pytest

from cluttergen.reporting import write_report
from cocoset.images import write_depth
from cocoset.report.findings import Findings, Mistake, Region
from cocoset.report.page import write_page
from cocoset.report.run_page import run_page

AWKWARD = [
    "</script><script>document.title='x'</script>",
    "<img src=x onerror=\"alert('é')\"> &amp; {{ 漢 }} <!--",
]
SUMMARY = {"AP": 41.26, "AP50": 70, "AP75": 40, "AR100": 55}


def scores(name):
    groups = {"per_class": {name: SUMMARY}, "by_size": {"small": SUMMARY}, "by_occlusion": {}}
    return {"bbox": {**SUMMARY, "AP_interval": [35, 48], **groups}, "segm": None, "threshold": None}


def captions(page, holder="#figures-0"):
    return page.locator(f"{holder} .caption > :first-child").all_text_contents()


def switch(page, name):
    page.locator(f"main [data-layer={name}]").dispatch_event("click")


@pytest.fixture(scope="module")
def layered(boxes, tmp_path_factory):
    """Blue pictures, whose clean renders are red and whose left halves are nearer."""
    folder = tmp_path_factory.mktemp("layered")
    pictures = [
        [(0, (20, 15, 40, 30), {"visible_fraction": 1})],
        [(1, (0, 0, 8, 6), {"visible_fraction": 0.2})],
        [],
    ]
    layers = {"render_file": "clean.png", "depth_file": "depth.tiff"}

    def entry(number):
        return {**layers, "distortions": [{"name": "rain" if number else "fog", "density": 0.25}]}

    boxes(folder, pictures, colour=(0, 0, 200), entry=entry)
    cv2.imwrite(str(folder / "clean.png"), np.full((60, 80, 3), (0, 0, 200), np.uint8))
    write_depth(
        folder / "depth.tiff", np.repeat([[1.5, 4]], 40, axis=1).repeat(60, axis=0).astype(np.float32)
    )
    return write_report(folder, real=boxes(folder / "real", [[(0, (0, 0, 8, 6), {})]]))


def test_each_layer_switches_and_lies_where_it_belongs(show, layered):
    page = show(layered)
    picture = page.locator("#figures-0 .picture").first

    def seen():
        """RGB, at ten times the picture's size."""
        picture.locator("img").evaluate("image => image.decode()")
        shot = cv2.imdecode(np.frombuffer(picture.screenshot(), np.uint8), cv2.IMREAD_COLOR)
        return cv2.resize(shot, (800, 600))[..., ::-1].astype(int)

    masked = seen()
    assert masked[300, 400] == pytest.approx([0, 0, 200], abs=4)
    assert cv2.boundingRect(np.uint8(masked[20:-20, 20:-20, 1] > 120)) == pytest.approx(
        (180, 130, 400, 300), abs=8
    )
    assert not picture.locator("rect").is_visible()
    for name in ("masks", "boxes", "distortion"):
        switch(page, name)
    assert picture.locator("rect").is_visible() and not picture.locator("path").is_visible()
    assert seen()[300, 400] == pytest.approx([200, 0, 0], abs=4)
    switch(page, "depth")
    depth = seen().sum(axis=2)
    assert depth[300, 100] > 2 * depth[300, 700]


def test_filters_narrow_the_gallery_and_the_plots(show, layered):
    page = show(layered)
    size = page.locator("#comparison-table [data-measure=size] td")
    assert captions(page) == ["0.png", "1.png", "2.png"]
    assert size.all_text_contents()[1:3] == ["30%", "10%"]
    page.get_by_label("distortion").select_option("rain")
    assert captions(page) == ["1.png", "2.png"]
    page.get_by_label("content").select_option("An object over half hidden")
    assert captions(page) == ["1.png"]
    page.get_by_label("file name").fill("2.PNG")
    assert captions(page) == []
    page.get_by_label("content").select_option("")
    assert captions(page) == ["2.png"]
    page.get_by_label("file name").fill("")
    page.get_by_label("distortion").select_option("")
    page.locator("#class").select_option(label="bolt")
    assert captions(page) == ["0.png"]
    assert size.all_text_contents()[1:] == ["50%", "10%", "0%"]


def test_the_viewer_steps_through_pictures(show, layered):
    page = show(layered)
    page.locator(".figures button").first.click()
    facts = page.locator("#viewer-facts")
    assert all(text in facts.inner_text() for text in ("fog density 0.25", "1.5 m", "4 m", "40×30"))
    page.keyboard.press("ArrowRight")
    assert all(text in facts.inner_text() for text in ("1.png", "nut", "20% visible"))
    page.keyboard.press("Escape")
    assert not facts.is_visible()


def test_names_stay_text(show, boxes, tmp_path):
    name = "<img src=x onerror=alert(1)>\"'é.png"
    entry = {"scene": AWKWARD[0], "distortions": [{"name": AWKWARD[1]}]}
    objects = [(number, (5, 5, 20, 20), {}) for number in (0, 1)]
    folder = boxes(tmp_path / "<u>ü", [objects], names=AWKWARD, files=[name], entry=lambda _: entry)
    page = show(write_report(folder))
    page.locator(".figures button").dispatch_event("click")
    assert page.title() == "<u>ü · cluttergen"
    assert captions(page) == [name]
    for place in ("#balance .key", "#viewer-facts .key", "#viewer text", "#class option:not(:first-child)"):
        assert page.locator(place).all_text_contents() == AWKWARD
    assert [page.locator(each).count() for each in ("script", "img", "u")] == [2, 2, 0]


def test_a_yolo_dataset_shows_its_boxes_beside_bare_photos(show, tmp_path):
    for folder in ("yolo/images", "yolo/labels", "photos"):
        (tmp_path / folder).mkdir(parents=True)
    for file in ("photos/a.jpg", *(f"yolo/images/{number}.jpg" for number in range(14))):
        cv2.imwrite(str(tmp_path / file), np.zeros((40, 100, 3), np.uint8))
    (tmp_path / "yolo/classes.txt").write_text("bolt\n")
    (tmp_path / "yolo/labels/0.txt").write_text("0 0.5 0.5 0.2 0.5\n")
    page = show(write_report(tmp_path / "yolo", real=tmp_path / "photos"))
    box = page.locator(".shape rect")
    assert box.is_visible()
    assert [box.get_attribute(each) for each in ("x", "y", "width", "height")] == ["40", "10", "20", "20"]
    assert page.locator("main [data-layer]").all_text_contents() == ["Boxes", "Names"]
    assert captions(page, "#figures-1") == ["a.jpg"]
    page.get_by_text("Show all 14").dispatch_event("click")
    assert len(captions(page)) == 14


def test_a_dataset_with_no_objects(show, boxes, tmp_path):
    page = show(write_report(boxes(tmp_path, [[]], names=())))
    assert page.locator(".tile b").all_text_contents() == ["1", "0", "0", "0"]
    assert page.locator("[data-measure=brightness] .key").inner_text().strip() == "39.2%"


def test_a_run_keeps_its_curves_and_scores_without_its_dataset(show, run_folder, tmp_path):
    run = run_folder(tmp_path / "run", val=str(tmp_path / "gone"))
    page = show(write_report(run))
    assert "unfinished" in page.inner_text("#problems")
    points = (
        page.locator(".card", has_text="Loss by term").locator("polyline").get_attribute("points").split()
    )
    steps = np.diff([list(map(float, point.split(","))) for point in points], axis=0)
    # The loss halves at even intervals, which is a straight line on a log scale.
    assert steps[0] == pytest.approx(steps[1]) and (steps > 0).all()
    assert (
        page.locator(".card", has_text="Validation").locator("title").text_content()
        == "step 30\nval_AP: 41.3"
    )
    (run / "model.pt").touch()
    (run / "val_scores.json").write_text(json.dumps(scores("nut")))
    page = show(write_report(run))
    assert "no longer at" in page.inner_text("#problems")
    assert page.locator("#scores .total td").all_text_contents() == ["41.3", "70.0", "40.0", "55.0"]


def test_a_run_shows_its_confusions_and_mistakes(show, run_folder, boxes, tmp_path):
    label = Region(class_number=0, bbox=[60, 40, 20, 20], segmentation=None)
    found = Region(class_number=1, bbox=[58, 40, 20, 20], segmentation=None, score=0.875)
    mixed_up = Mistake(image=0, cause="class", label=label, detection=found)
    findings = Findings(
        classes=AWKWARD,
        unscored=["<u>"],
        images=1,
        scores=scores(AWKWARD[1]),
        min_score=0.5,
        confusions=[(0, 0, 7), (0, 1, 1), (0, None, 2), (None, 1, 3)],
        misses=[mixed_up, Mistake(image=0, cause="nothing", label=label, detection=None)],
        false_alarms=[mixed_up],
        miss_count=3,
        false_alarm_count=4,
        files={0: ("0.png", boxes(tmp_path / "val", [[]]) / "0.png")},
    )
    run = run_folder(tmp_path / "run", AWKWARD)
    write_page(run / "report.html", "run", run_page(run, tmp_path / "val", findings, []))
    page = show(run / "report.html")
    assert page.locator(".matrix td").all_text_contents() == ["7", "1", "2", "", "", "", "", "3", ""]
    assert page.locator(".matrix tbody th").all_text_contents() == [*AWKWARD, "false alarm"]
    causes = page.locator(".caption span")
    assert causes.all_text_contents() == [
        f"taken for {AWKWARD[1]} 0.88",
        "nothing found",
        f"labelled as {AWKWARD[0]}",
    ]
    page.get_by_label("cause").select_option("nothing")
    assert causes.all_text_contents() == ["nothing found"]
    assert [page.locator(each).count() for each in ("script", "img", "u")] == [2, 1, 0]
