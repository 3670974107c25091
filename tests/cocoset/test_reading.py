"""Configs, COCO files and output folders."""

import json
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from blender_gen.config import load_config
from cocoset import masks
from cocoset.coco import read_dataset, spool_dataset
from cocoset.errors import UserError
from cocoset.images import read_array, write_depth
from cocoset.store import open_store


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_layers_over_its_preset_with_paths_beside_it(tmp_path, encoding):
    text = "preset: Tabletop\r\nmodels: mes modèles\r\ncamera:\r\n  fov: 50\r\ndistort: false\r\n"
    (tmp_path / "c.yaml").write_bytes(text.encode(encoding))
    config = load_config(tmp_path / "c.yaml", {"camera.roll": [0, 1], "size": "32 X 48"})
    assert config.models[0].path == tmp_path / "mes modèles"
    assert (config.placement, config.size, config.distort) == ("resting", (32, 48), None)
    assert (config.camera.fov, config.camera.roll, config.camera.elevation) == ((50, 50), (0, 1), (20, 85))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("imgaes: 3", "Did you mean 'images'"),
        ("camera: {fov: 40}\ncamera: {roll: 0}", "'camera' is set twice"),
        ("camera:\n\tfov: 40", "line 2"),
        ("- a list", "key: value"),
        ("targets:\n  material:\n    colour: #ff0000", "in quotes"),
        ("preset: moon", "'moon'"),
        ("val_share: .nan", "val_share"),
    ],
)
def test_a_bad_config_names_its_file_and_fault(tmp_path, text, cause):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(UserError, match=cause) as caught:
        load_config(tmp_path / "c.yaml", {})
    assert "c.yaml" in str(caught.value)


def test_names_stay_as_typed_and_empty_sections_change_nothing(tmp_path):
    models = "models: [{marker: red, name: 0042, units: 0.0010}, {marker: blue, name: 1.10}]"
    (tmp_path / "c.yaml").write_text(f"{models}\nseed: 010\ndistort:\ncamera:\nlighting:\n")
    config = load_config(tmp_path / "c.yaml", {})
    assert [model.name for model in config.models] == ["0042", "1.10"]
    assert (config.seed, config.models[0].units, config.camera.apparent_size) == (10, 0.001, (0.1, 0.8))
    assert config.distort is not None


def write_coco(folder, annotations, **image):
    entry = {"id": 0, "file_name": "sub\\a.jpg", "width": 20, "height": 10, **image}
    document = {"images": [entry], "annotations": annotations, "categories": [{"id": 0, "name": "cup"}]}
    (folder / "sub").mkdir(exist_ok=True)
    turned = Image.Exif()
    turned[0x0112] = 6
    stored = np.zeros((20, 10, 3), np.uint8)
    stored[:8] = 255
    Image.fromarray(stored).save(folder / "sub/a.jpg", exif=turned)
    (folder / "labels.JSON").write_text(json.dumps(document), "utf-8-sig")


def test_missing_fields_are_derived_and_photos_are_read_as_displayed(tmp_path):
    shapes = [
        {"segmentation": [[12, 0, 20, 0, 20, 10, 12, 10]]},
        {"segmentation": {"size": [10, 20], "counts": [120, 80]}},
        {"bbox": [12, 0, 8, 10], "segmentation": []},
    ]
    write_coco(tmp_path, [{"image_id": 0, "category_id": 0, **shape} for shape in shapes])
    [sample] = read_dataset(tmp_path).samples
    assert [(each["bbox"], each["area"], each["iscrowd"]) for each in sample.annotations] == [
        ([12, 0, 8, 10], 80, 0)
    ] * 3
    assert (masks.decode(sample.rle(sample.annotations[0])) == (sample.picture()[..., 0] > 128)).all()


@pytest.mark.parametrize(
    ("annotation", "image", "cause"),
    [
        ({"category_id": 5}, {}, "category_id 5"),
        ({"segmentation": [1, 1, 5, 1, 5, 5], "area": 8}, {}, "list of polygons"),
        ({"image_id": 5}, {}, "image_id 5"),
        ({}, {"file_name": "gone.jpg"}, "gone.jpg is missing"),
        ({}, {"width": 10, "height": 20}, "displayed at 20x10"),
    ],
)
def test_a_bad_dataset_is_explained(tmp_path, annotation, image, cause):
    write_coco(tmp_path, [{"image_id": 0, "category_id": 0, "bbox": [0, 0, 1, 1], **annotation}], **image)
    with pytest.raises(UserError, match=cause):
        read_dataset(tmp_path).samples[0].picture()


def test_pictures_are_found_in_the_folders_that_labelling_tools_use(tmp_path):
    write_coco(tmp_path, [], file_name="a.jpg")
    (tmp_path / "annotations").mkdir()
    (tmp_path / "labels.JSON").rename(tmp_path / "annotations/instances_val2017.json")
    for before, after in (("sub", "images"), ("images", "val2017")):
        (tmp_path / before).rename(tmp_path / after)
        assert read_dataset(tmp_path).samples[0].picture().shape == (10, 20, 3)


def test_a_spooled_dataset_is_the_same_without_the_memory(tmp_path):
    write_coco(tmp_path, [])
    images = [{"id": f"n{n}", "file_name": "sub/a.jpg", "width": 20, "height": 10} for n in range(500)]
    shape = {"category_id": 0, "bbox": [0, 0, 1, 1], "area": 1, "iscrowd": 0, "segmentation": [[0.5] * 60]}
    annotations = [{"id": n, "image_id": f"n{n % 500}", **shape} for n in range(4000)]
    document = {
        "annotations": annotations,
        "note": [1],
        "images": images,
        "categories": [{"id": 0, "name": "é"}],
    }
    (tmp_path / "labels.JSON").write_text(json.dumps(document, ensure_ascii=False), "utf-16")
    tracemalloc.start()
    dataset = spool_dataset(tmp_path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000 * 60 * 24 / 2, "half of what the polygons alone would take"
    assert dataset.header == {"note": [1], "categories": document["categories"]}
    assert [sample.image for sample in dataset.samples] == images
    assert dataset.samples[-1].annotations == annotations[499::500]


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12)))
def test_masks_survive_json(mask):
    rle = json.loads(json.dumps(masks.encode(mask)))
    assert (masks.decode(rle) == mask).all()
    assert masks.area(rle) == mask.sum()


def test_depth_is_stored_exactly_and_compressed(tmp_path):
    depth = np.linspace(0.1, 900, 200 * 200, dtype=np.float32).reshape(200, 200)
    depth[:120] = np.inf
    write_depth(tmp_path / "d.tiff", depth)
    assert (read_array(tmp_path / "d.tiff") == depth).all()
    assert (tmp_path / "d.tiff").stat().st_size < depth.nbytes / 2


def test_a_folder_takes_another_config_only_while_it_holds_no_work(tmp_path):
    with open_store(tmp_path, {"seed": 0}, {}):
        pass
    with open_store(tmp_path, {"seed": 1}, {}) as store:
        store.commit(0, {})
    with pytest.raises(UserError, match="seed: was 1, now 2"), open_store(tmp_path, {"seed": 2}, {}):
        pass


def test_a_folder_in_use_or_with_other_files_is_refused(tmp_path):
    with (
        open_store(tmp_path / "a", {}, {}),
        pytest.raises(UserError, match="Another run"),
        open_store(tmp_path / "a", {}, {}),
    ):
        pass
    with pytest.raises(UserError, match="holds other files"), open_store(tmp_path, {}, {}):
        pass
    assert [path.name for path in tmp_path.iterdir()] == ["a"]
