"""`distort` on datasets as people have them."""

import argparse
import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from scenery import contents

from cluttergen.commands import distort as command
from cluttergen.distortions import read_scenes, replay
from cocoset import masks
from cocoset.errors import JobError, UserError

DATA = Path(__file__).parents[3] / "shared/data"


@pytest.fixture
def distort(tmp_path):
    """Runs the command, and returns the COCO document that it wrote."""

    def run(source, *options, out="out"):
        parser = argparse.ArgumentParser()
        command.add_arguments(parser)
        words = [source, "--out", tmp_path / out, "--workers", 1, *options]
        command.run(parser.parse_args(map(str, words)))
        return json.loads((tmp_path / out / "coco_annotations.json").read_text())

    return run


@pytest.fixture
def depth_folder(tmp_path):
    """Writes one array for each of the four photos."""

    def write(array, suffix):
        folder = tmp_path / "depth maps"
        folder.mkdir(exist_ok=True)
        for number in range(4):
            with (folder / f"photo {number}{suffix}").open("wb") as file:
                if suffix == ".npy":
                    np.save(file, array)
                else:
                    file.write(cv2.imencode(suffix.lower(), array)[1])
        return folder

    return write


def steps(left, right, dtype, size=(48, 64)):
    return np.repeat(np.array([[left, right]], dtype), size[1] // 2, axis=1).repeat(size[0], axis=0)


def test_labels_and_source_are_unchanged_and_pictures_replay(photos, distort, depth_folder, tmp_path, capsys):
    source = photos()
    before, labels = contents(source), json.loads((source / "labels.json").read_text())
    written = distort(source, "--depth", depth_folder(steps(1, 4, "f4"), ".npy"), "--set", "ratios.rain=100")
    assert contents(source) == before
    assert all(written[key] == labels[key] for key in ("annotations", "categories", "info"))
    assert [image["id"] for image in written["images"]] == [0, 10, 20, 30]
    for entry, clean, context in read_scenes(tmp_path / "out"):
        assert np.array_equal(clean[..., ::-1], cv2.imread(str(source / entry["source_name"])))
        again = replay(clean, entry["distortions"], context)[..., ::-1]
        _, encoded = cv2.imencode(".jpg", again, [cv2.IMWRITE_JPEG_QUALITY, 95])
        assert encoded.tobytes() == (tmp_path / "out" / entry["file_name"]).read_bytes()
    names = [record["name"] for image in written["images"] for record in image["distortions"]]
    share = names.count("rain") / sum(bool(image["distortions"]) for image in written["images"])
    assert ["rain", str(names.count("rain")), f"{share:.1%}", "0.7%"] in map(
        str.split, capsys.readouterr().out.splitlines()
    )


def test_a_second_run_starts_from_the_clean_pictures(photos, distort, depth_folder, tmp_path):
    source, depth = photos(), ["--depth", depth_folder(steps(200, 20, "u1"), ".png"), "--inverse-depth"]
    distort(source, *depth, "--only", "noise", out="noisy")
    twice = distort(tmp_path / "noisy", "--only", "fog", out="twice")
    assert twice == distort(source, *depth, "--only", "fog", out="once")
    assert contents(tmp_path / "twice/images") == contents(tmp_path / "once/images")
    with pytest.raises(UserError, match="smog needs metric depth"):
        distort(tmp_path / "noisy", "--only", "smog")


def test_renders_keep_their_numbers_files_and_splits(photos, distort, tmp_path):
    def as_renders(document, folder):
        for number, image in enumerate(document["images"], 7):
            image.update(
                render_file=f"img/{number:06d}.png", instances_file=image["file_name"], scene="indoor"
            )
            shutil.copy(folder / image["file_name"], folder / image["render_file"])
        (folder / "dataset.json").write_text("{}")
        (folder / "val.json").write_text(json.dumps({"images": document["images"][1:2]}))

    source = photos(2, as_renders)
    (source / "labels.json").rename(source / "coco_annotations.json")
    image = distort(source)["images"][1]
    assert (image["file_name"], image["scene"]) == ("images/000008.jpg", "indoor")
    assert (tmp_path / "out/instances/000008.png").read_bytes() == (source / "img/Photo 1.png").read_bytes()
    assert json.loads((tmp_path / "out/val.json").read_text())["images"] == [image]


def test_a_broken_run_resumes_to_what_two_workers_make(photos, distort, tmp_path):
    source = photos(6)
    picture = source / "img/Photo 3.png"
    whole = picture.read_bytes()
    picture.write_bytes(b"broken")
    with pytest.raises(UserError, match=r"Photo 3\.png is damaged"):
        distort(source)
    finished = {path: path.stat().st_ino for path in (tmp_path / "out/images").iterdir()}
    picture.write_bytes(whole)
    distort(source)
    assert len(finished) == 3
    assert finished == {path: path.stat().st_ino for path in finished}
    distort(source, "--workers", 2, out="parallel")
    assert contents(tmp_path / "out") == contents(tmp_path / "parallel")
    with pytest.raises(UserError, match="seed: was 0, now 1"):
        distort(source, "--seed", 1)


def test_damaged_images_are_redone_and_one_that_keeps_failing_is_named(photos, distort, tmp_path):
    source, out = photos(), tmp_path / "out"
    distort(source)
    whole = contents(out)
    (out / "renders/000001.png").write_bytes(b"")
    (out / "images/000002.jpg").unlink()
    (out / "images/000002.jpg").mkdir()
    with pytest.raises(JobError, match=r"with seed 0: 2 \(img/Photo 2\.png\)"):
        distort(source)
    listed = json.loads((out / "coco_annotations.json").read_text())["images"]
    assert [image["id"] for image in listed] == [0, 10, 30]
    (out / "images/000002.jpg").rmdir()
    distort(source)
    assert contents(out) == whole


@pytest.mark.parametrize("kind", ["polygon", "rle", "plain rle", "crowd", "box"])
def test_every_kind_of_label_marks_its_object(photos, distort, tmp_path, kind):
    mask = np.zeros((48, 64), bool)
    mask[16:32, 8:48] = True
    plain = {"size": [48, 64], "counts": [8 * 48 + 16, *[16, 32] * 39, 16, 16 + 16 * 48]}

    def relabel(document, folder):
        cv2.imwrite(str(folder / "img/Photo 0.png"), np.full((48, 64, 3), 110, np.uint8))
        [annotation] = document["annotations"]
        forms = {"rle": masks.encode(mask), "plain rle": plain, "crowd": plain, "box": []}
        annotation.update(
            segmentation=forms.get(kind, annotation["segmentation"]), iscrowd=int(kind == "crowd")
        )

    distort(photos(1, relabel), "--only", "backlight", "--severity", 5)
    dark = cv2.imread(str(tmp_path / "out/images/000000.jpg"))[..., 1] < 70
    assert not dark[~mask].any()
    assert dark[mask].mean() == pytest.approx(np.pi / 4 if kind == "box" else 1, abs=0.02)


@pytest.mark.parametrize("kind", ["grey", "16-bit", "alpha", "rotated"])
def test_every_kind_of_picture_is_read_as_displayed(photos, distort, tmp_path, kind):
    shown = steps(40, 200, "u1")

    def rewrite(document, folder):
        path = folder / "img/odd.JPG" if kind == "rotated" else folder / "img/odd.png"
        document["images"][0].update(file_name=f"img\\{path.name}", scene=12, light="day")
        exif = Image.Exif()
        exif[0x0112] = 6 if kind == "rotated" else 1
        stored = {"grey": shown, "16-bit": shown * np.uint16(257), "rotated": np.rot90(shown)}
        Image.fromarray(stored.get(kind, np.dstack([shown] * 3 + [shown * 0 + 255]))).save(path, exif=exif)

    [image] = distort(photos(1, rewrite), "--set", "clean_share=1")["images"]
    assert np.abs(cv2.imread(str(tmp_path / "out" / image["file_name"]))[..., 0] - shown / 1).max() <= 2
    assert (image["scene"], image["source_scene"]) == ("unknown", 12)


@pytest.mark.parametrize(
    ("stored", "suffix", "options"),
    [
        (steps(1, 4, "f4"), ".TIFF", []),
        (steps(1, 4, "f8")[None], ".npy", []),
        (steps(1, 4, "f2", (12, 16)), ".npy", []),
        (
            steps(1000, 4000, "u2") * np.uint16(np.arange(48) % 5 > 0)[:, None],
            ".png",
            ["--depth-units-per-metre", 1000],
        ),
        (steps(1000, 4000, "f4"), ".tif", ["--depth-units-per-metre", 1000]),
        (np.dstack([steps(200, 50, "u1")] * 3), ".png", ["--inverse-depth"]),
    ],
)
def test_every_kind_of_depth(photos, distort, depth_folder, tmp_path, stored, suffix, options):
    image = distort(photos(), "--only", "fog", "--depth", depth_folder(stored, suffix), *options)["images"][0]
    assert np.array_equal(cv2.imread(str(tmp_path / "out" / image["depth_file"]), -1), steps(1, 4, "f4"))
    assert image.get("depth_is_relative", False) == ("--inverse-depth" in options)


@pytest.mark.parametrize(
    ("stored", "suffix", "message"),
    [
        (steps(1, 4, "u2"), ".png", "need a scale"),
        (steps(1, 4, "f4").T, ".npy", "48x64, but its image is displayed at 64x48"),
        (np.dstack([steps(1, 4, "u1"), steps(1, 4, "u1"), steps(9, 9, "u1")]), ".png", "not a coloured map"),
        (np.array([{}]), ".npy", "not a numpy array of numbers"),
        (steps(1, 4, "u1"), ".jpg", "holds no"),
    ],
)
def test_bad_depth_is_refused_before_anything_is_written(
    photos, distort, depth_folder, tmp_path, stored, suffix, message
):
    with pytest.raises(UserError, match=message):
        distort(photos(), "--depth", depth_folder(stored, suffix))
    assert not (tmp_path / "out").exists()


def test_two_depth_files_for_one_image_are_refused(photos, distort, depth_folder):
    depth_folder(steps(1, 4, "f4"), ".npy")
    with pytest.raises(UserError, match="Keep one"):
        distort(photos(), "--depth", depth_folder(steps(1, 4, "f4"), ".tiff"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--only", "fog"], "fog needs depth, and img/Photo 0.png has none. Give --depth"),
        (["--only", "snow"], "use one of"),
        (["--severity", 6], "less than or equal to 5"),
        (["--set", "clean_shar=1"], "Did you mean 'clean_share'"),
        (["--set", "paper_ratios=false"], "every ratio is 0"),
        (["--depth", "nowhere"], "is not a folder"),
        (["--inverse-depth"], "no image has a depth file"),
        (["--workers", 0], "from 1 to"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(photos, distort, tmp_path, options, message):
    with pytest.raises(UserError, match=message):
        distort(photos(), *options)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("inside", ["", "distorted"])
def test_it_never_writes_into_its_source(photos, distort, tmp_path, inside):
    source = photos()
    (tmp_path / "link").symlink_to(source)
    before = sorted(source.rglob("*"))
    with pytest.raises(UserError, match="only reads"):
        distort(source, out=Path("link", inside))
    assert sorted(source.rglob("*")) == before


@pytest.mark.parametrize("preset", ["default", "paper", "physical"])
def test_without_depth_it_says_so(photos, distort, capsys, preset):
    distort(photos(), "--config", preset, "--set", "classes.makrer.speed=5")
    said = capsys.readouterr().err
    assert "4 of 4 images have no depth" in said
    assert "no class named makrer" in said


def test_estimated_depth_is_stored_and_a_failed_model_ties_nothing(photos, distort, tmp_path, monkeypatch):
    def model(module, request):
        if request["model"] != "good":
            raise UserError("cannot be loaded")
        for _, output in json.loads(Path(request["listing"]).read_text()):
            cv2.imwrite(output, steps(8, 2, "f4"))

    monkeypatch.setattr("cluttergen.training.run_in_train_env", model)
    source = photos()
    with pytest.raises(UserError, match="cannot be loaded"):
        distort(source, "--depth-model", "godo")
    image = distort(source, "--depth-model", "good", "--only", "fog")["images"][3]
    assert image["depth_is_relative"]
    assert np.array_equal(cv2.imread(str(tmp_path / "out" / image["depth_file"]), -1), steps(1, 4, "f4"))
    assert not (tmp_path / "out/estimated").exists()


@pytest.mark.skipif(not DATA.exists(), reason="needs the public data sets")
@pytest.mark.parametrize(
    ("name", "only"), [("ycbv", "lens_defocus"), ("coco", "noise"), ("roboflow", "local_motion")]
)
def test_public_datasets(distort, name, only):
    [file] = (DATA / name).glob("*.json")
    written, labels = distort(DATA / name, "--only", only), json.loads(file.read_text())
    assert sorted(written["annotations"], key=lambda a: a["id"]) == sorted(
        labels["annotations"], key=lambda a: a["id"]
    )
    assert [image["distortions"][0]["name"] for image in written["images"]] == [only] * len(labels["images"])


def test_the_scene_option_keeps_what_the_entry_said(photos, distort):
    source = photos(1, lambda document, _: document["images"][0].update(scene=48))
    [entry] = distort(source, "--scene", "indoor")["images"]
    assert (entry["scene"], entry["source_scene"]) == ("indoor", 48)
