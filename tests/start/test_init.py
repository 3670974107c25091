"""`init`, as a user runs it."""

import json

import pytest
import trimesh
import yaml
from jsonschema import Draft7Validator

from blender_gen.catalogue import build_catalogue
from blender_gen.config import load_config
from blender_gen.starter import write_starter
from cluttergen.schemas import write_schema
from cocoset.errors import UserError

NAMES = ["0042", "a: b", "écrou #3", "no"]


def test_it_writes_a_config_that_reads_back_and_fits_its_schema(command, tmp_path):
    models = tmp_path / "mes pièces: #1"
    models.mkdir()
    for name in NAMES:
        trimesh.creation.box((40, 60, 90)).export(models / f"{name}.stl")
    file = tmp_path / "my configs/parts.yaml"
    printed = command("init", models.name, "--out", "my configs/parts.yaml", cwd=tmp_path).stdout
    assert "écrou #3: 40 × 60 × 90 mm (units: mm, up: z)" in printed
    assert "cluttergen generate 'my configs/parts.yaml' --out out/data --preview" in printed

    targets = build_catalogue(load_config(file, {})).targets
    assert sorted(target.class_name for target in targets) == sorted(NAMES)
    for target in targets:
        assert target.options.path.samefile(models / f"{target.class_name}.stl")
        assert (target.options.units, target.options.up) == (0.001, "z")
    text = file.read_text()
    assert str(tmp_path) not in text
    schema = file.parent / text.splitlines()[0].removeprefix("# yaml-language-server: $schema=")
    Draft7Validator(json.loads(schema.read_text())).validate(yaml.safe_load(text))

    with pytest.raises(UserError, match="exists"):
        write_starter([models], file, "bin", "schema.json")
    assert file.read_text() == text


def test_another_schema_is_kept(tmp_path, capsys):
    (tmp_path / "schema.json").write_text("mine")
    write_schema("generate", tmp_path / "schema.json")
    assert "Kept" in capsys.readouterr().out
    assert (tmp_path / "schema.json").read_text() == "mine"


def test_many_models_are_named_by_their_folder(tmp_path):
    (tmp_path / "parts").mkdir()
    for number in range(21):
        trimesh.creation.box().export(tmp_path / f"parts/{number}.stl")
    write_starter([tmp_path / "parts"], tmp_path / "cluttergen.yaml", "bin", "schema.json")
    config = load_config(tmp_path / "cluttergen.yaml", {})
    assert (config.placement, [entry.path for entry in config.models]) == ("dropped", [tmp_path / "parts"])


@pytest.mark.parametrize(
    ("name", "preset", "cause"),
    [("c.yaml", "bin", "a model file"), ("c.yaml", "moon", "tabletop"), ("out", "bin", r"a \.yaml file")],
)
def test_a_mistake_writes_nothing(tmp_path, name, preset, cause):
    with pytest.raises(UserError, match=cause):
        write_starter([tmp_path], tmp_path / name, preset, "schema.json")
    assert not any(tmp_path.iterdir())
