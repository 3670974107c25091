"""Configs, labels and OBJ files as other tools, systems and locales save them."""

import json
import unicodedata

import pytest
from PIL import Image

from assets.finding import find_models
from assets.formats.wavefront import restate
from blender_gen.config import load_config
from cocoset.coco import read_dataset
from cocoset.dataset import name_key
from cocoset.errors import UserError

NBSP = "\N{NO-BREAK SPACE}"
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


def decomposed(text):
    return unicodedata.normalize("NFD", text)


@pytest.fixture
def restated(tmp_path):
    """The lines of the OBJ and of the MTL that Blender is given."""

    def run(obj, mtl, encoding="utf-8"):
        (tmp_path / "a.obj").write_text(f"mtllib a.mtl\n{obj}", "utf-8")
        (tmp_path / "a.mtl").write_text(mtl, encoding)
        (tmp_path / "scratch").mkdir()
        clean, _ = restate(tmp_path / "a.obj", tmp_path / "scratch", with_materials=True)
        return [file.read_text("utf-8").split("\n") for file in (clean, clean.with_suffix(".mtl"))]

    return run


@pytest.mark.parametrize("name", ["Café  Mug ", f"café{NBSP}mug", decomposed("café mug")])
def test_class_names_that_look_alike_match(name):
    assert name_key(name) == name_key("café mug") != name_key("cafe mug")


def test_a_config_pasted_from_a_web_page(tmp_path):
    (tmp_path / "c.yaml").write_text("images: 3\ncamera:\n  fov: [50, 60]\n".replace(" ", NBSP), "utf-8")
    config = load_config(tmp_path / "c.yaml", {})
    assert (config.images, config.camera.fov) == (3, (50, 60))


def test_a_data_yaml_pasted_from_a_web_page(tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "a.png")
    (tmp_path / "data.yaml").write_text("names:\n  0: cup\n  1: bowl\n".replace(" ", NBSP), "utf-8")
    assert read_dataset(tmp_path).class_names == {0: "cup", 1: "bowl"}


def test_a_model_copied_from_macos_is_found_by_its_typed_name(tmp_path):
    (file := tmp_path / decomposed("Café.obj")).write_text(TRIANGLE)
    assert find_models(tmp_path / "café.obj") == [file]


def test_coco_ids_with_a_decimal_point(tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "a.png")
    document = {
        "images": [{"id": 7, "file_name": "a.png"}],
        "annotations": [{"id": 1.0, "image_id": 7.0, "category_id": 2, "bbox": [1, 1, 2, 2]}],
        "categories": [{"id": 2.0, "name": "cup"}],
    }
    (tmp_path / "labels.json").write_text(json.dumps(document))
    [annotation] = read_dataset(tmp_path).samples[0].annotations
    assert json.dumps([annotation[key] for key in ("id", "image_id", "category_id")]) == "[1, 7, 2]"


@pytest.mark.parametrize("used", ["Café Blue", "café_blue", f"café{NBSP}blue", decomposed("café blue")])
def test_a_material_spelled_another_way_is_found(restated, used):
    obj, _ = restated(f"usemtl {used}\n{TRIANGLE}", "newmtl red\nKd 1 0 0\nnewmtl café blue\nKd 0 0 1\n")
    assert "usemtl café blue" in obj


def test_materials_that_differ_only_in_case_stay_apart(restated):
    obj, _ = restated(f"usemtl a\n{TRIANGLE}usemtl A\n{TRIANGLE}", "newmtl a\nKd 1 0 0\nnewmtl A\nKd 0 0 1\n")
    assert [line for line in obj if line.startswith("usemtl")] == ["usemtl a", "usemtl A"]


@pytest.mark.parametrize("statement", ["", "usemtl material_0\n"])
def test_the_only_material_is_used_whatever_the_obj_calls_it(restated, statement):
    obj, _ = restated(statement + TRIANGLE, "newmtl scan\nKd 1 0 0\n")
    assert [line for line in obj if line.startswith(("usemtl", "f"))] == ["usemtl scan", "f 1 2 3"]


def test_a_material_that_could_be_either_of_two_is_refused(restated):
    with pytest.raises(UserError, match="'wood', but its MTL file has 'oak'"):
        restated(f"usemtl wood\n{TRIANGLE}", "newmtl oak\nKd 1 0 0\nnewmtl pine\nKd 0 0 1\n")


def test_decimal_commas(restated):
    obj, mtl = restated("o a1,2\nv 0,5 1,25 -3\nvt 0,5 1\nusemtl m\n", "newmtl m\nKd 0,8 0,1 0\nd 0,5\n")
    assert {"o a1,2", "v 0.5 1.25 -3", "vt 0.5 1", "Kd 0.8 0.1 0", "d 0.5"} <= {*obj, *mtl}


@pytest.mark.parametrize(("written", "read"), [("255 51 0", [1, 0.2, 0]), ("1 1 0", [1, 1, 0])])
def test_colours_from_0_to_255(restated, written, read):
    _, mtl = restated(TRIANGLE, f"newmtl m\nKd {written}\n")
    assert list(map(float, mtl[1].split()[1:])) == read


def test_a_comment_after_a_texture(restated, tmp_path):
    (tmp_path / "wood #2.png").touch()
    _, mtl = restated(TRIANGLE, "newmtl m\nmap_Kd wood #2.png # the grain\n")
    assert "map_Kd ../wood #2.png" in mtl


def test_a_utf_16_mtl_is_named(restated):
    with pytest.raises(UserError, match=r"a\.mtl is UTF-16"):
        restated(TRIANGLE, "newmtl m\nKd 1 0 0\n", "utf-16")
