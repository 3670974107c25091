"""Schemas, the reference, and help with misspelt keys."""

import json
import runpy
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator

from blender_gen.config import GenerateConfig, load_config
from cluttergen.cli import run_command
from cluttergen.schemas import COMMANDS, schema_text
from cocoset.errors import UserError
from cocoset.settings import validate

ROOT = Path(__file__).parents[2]


def faults(command, text):
    return list(Draft7Validator(json.loads(schema_text(command))).iter_errors(yaml.safe_load(text)))


@pytest.mark.parametrize("name", COMMANDS)
def test_every_preset_fits_its_schema_and_every_key_is_described(name):
    schema, presets = json.loads(schema_text(name)), list((ROOT / "configs" / name).glob("*.yaml"))
    Draft7Validator.check_schema(schema)
    assert presets
    for preset in presets:
        assert not faults(name, preset.read_text()), preset
    for section in (schema, *schema["$defs"].values()):
        for key, field in section["properties"].items():
            assert len(field.get("description", "").splitlines()) == 1, f"{section['title']}.{key}"


def test_the_command_prints_the_schema(capsys):
    run_command("schema", "train")
    assert "learning_rate" in json.loads(capsys.readouterr().out)["properties"]


@pytest.mark.parametrize(
    "text",
    [
        "size: 640x480",
        "size: 64",
        "size: [64, 32]",
        "models: scans/",
        "models: [a.obj, {path: b.stl, units: in, up: -y}, {marker: red, optional_parts: {cap: 0.3}}]",
        "targets: {units: 0.5, count: 3, material: {finish: steel, colour: '#ff8800'}}",
        "camera:",
        "camera: {K: [[50, 0, 32], [0, 50, 32], [0, 0, 1]], distortion: [0.1, 0, 0, 0]}",
        "lighting: {hdris: [sky.exr, {path: rooms, scene: indoor}]}",
        "distort: false",
        "distort: {severity: 2, ratios: {fog: 3, vignette: 1}, classes: {cart: {speed: [1, 2]}}}",
    ],
)
def test_the_schema_takes_the_short_forms_that_the_loader_does(text):
    validate(GenerateConfig, yaml.safe_load(text), "test")
    assert not faults("generate", text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("generate", "imgaes: 3"),
        ("generate", "preset: moon"),
        ("generate", "size: big"),
        ("generate", "camera: {fov: 500}"),
        ("generate", "camera: {fov: [40, 50, 60]}"),
        ("generate", "models: [{path: a.obj, units: furlong}]"),
        ("generate", "targets: {material: {finish: jelly}}"),
        ("generate", "distort: {ratios: {fog: -1}}"),
        ("distort", "severity: 6"),
        ("train", "network: {backbon: resnet18}"),
        ("train", "crop: 100"),
        ("experiment", "grid: {batch: 3}"),
    ],
)
def test_the_schema_refuses_a_bad_config(name, text):
    assert faults(name, text)


def test_the_reference_is_up_to_date():
    script = runpy.run_path(str(ROOT / "docs/write_config_reference.py"))
    remedy = "Run ./run python docs/write_config_reference.py"
    assert script["PAGE"].read_text() == script["reference"](), remedy


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("samples: 8", "'render.samples'"),
        ("count: 8", "'targets.count' or 'distractors.count'"),
        ("camera: {k: 1}", "'K'"),
        ("presets: bin", "'preset'"),
        ("models: [{path: a.obj, unit: mm}]", "'units'"),
        ("distort: {ratios: {motionblur: 2}}", "'motion_blur'"),
    ],
)
def test_a_misspelt_or_misplaced_key_gets_a_suggestion(tmp_path, text, hint):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(UserError, match=f"Did you mean {hint}"):
        load_config(tmp_path / "c.yaml", {})
