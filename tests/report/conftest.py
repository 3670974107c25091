import json
import shutil

import cv2
import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from cocoset import masks

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def boxes():
    """Writes a COCO dataset of flat 80×60 pictures. Each is a list of (class, bbox, further keys)."""

    def write(folder, pictures, names=("bolt", "nut"), colour=(100, 100, 100), files=(), entry=lambda _: {}):
        folder.mkdir(parents=True, exist_ok=True)
        images, annotations = [], []
        for number, objects in enumerate(pictures):
            name = files[number] if files else f"{number}.png"
            cv2.imwrite(str(folder / name), np.full((60, 80, 3), colour[::-1], np.uint8))
            images.append({"id": number, "file_name": name, "width": 80, "height": 60, **entry(number)})
            for category, (x, y, width, height), more in objects:
                mask = np.zeros((60, 80), bool)
                mask[y : y + height, x : x + width] = True
                label = {"image_id": number, "category_id": category + 1, "bbox": [x, y, width, height]}
                annotations.append({"segmentation": masks.encode(mask), **label, **more})
        categories = [{"id": number, "name": name} for number, name in enumerate(names, 1)]
        document = {"images": images, "annotations": annotations, "categories": categories}
        (folder / "labels.json").write_text(json.dumps(document))
        return folder

    return write


@pytest.fixture(scope="session")
def run_folder():
    """Writes what a run holds before it has finished."""

    def write(folder, classes=("bolt", "nut"), val=None):
        folder.mkdir()
        identity = {"batch": 8, "network": {"backbone": "tiny"}}
        manifest = {"format_version": 1, "identity": identity, "model": {"classes": classes}, "val": val}
        history = [
            {"step": step, "loss": loss, "loss/mask": loss, "learning_rate": 1e-3, "minutes": step / 10}
            for step, loss in ((10, 4.0), (20, 2.0), (30, 1.0))
        ]
        history[-1]["val_AP"] = 41.26
        (folder / "run.json").write_text(json.dumps(manifest))
        (folder / "history.json").write_text(json.dumps(history))
        return folder

    return write


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page()


@pytest.fixture
def show(browser, tmp_path_factory):
    """Opens a copy of a report, away from all its files. It must raise no error and fetch nothing."""
    faults, copy = [], tmp_path_factory.mktemp("alone") / "report.html"
    listeners = {
        "pageerror": lambda error: faults.append(error.stack),
        "console": lambda message: faults.append(message.text),
        "request": lambda request: (
            request.url.startswith(("data:", copy.as_uri())) or faults.append(request.url)
        ),
    }
    for event, listener in listeners.items():
        browser.on(event, listener)

    def open_page(report):
        shutil.copyfile(report, copy)
        browser.goto(copy.as_uri())
        return browser

    yield open_page
    for event, listener in listeners.items():
        browser.remove_listener(event, listener)
    assert not faults
