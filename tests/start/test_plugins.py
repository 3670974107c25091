"""Plugins: the extending guide's, and ones with mistakes."""

import json
import pickle
import shutil

import numpy as np
import pytest
from scenery import shots

from assets.plugins import families
from assets.sources import Distractor
from blender_gen.config import GenerateConfig, load_config
from blender_gen.placements.plugins import placements
from blender_gen.preflight import checked_catalogue
from cluttergen.cli import run_command
from cluttergen.distortions import Context, DistortConfig, degrade
from cocoset.errors import UserError
from cocoset.settings import validate
from distort.protocol import replay

HEADER = "import numpy as np\nfrom cluttergen.plugins import *\n"
GREY = np.full((8, 8, 3), 128, np.uint8)


@pytest.fixture
def plugin(tmp_path):
    """Writes one whose own code starts at line 3."""

    def write(code):
        (tmp_path / "my plugin.py").write_text(HEADER + code)
        return tmp_path / "my plugin.py"

    return write


def test_the_guides_plugin_works_in_workers(workshop):
    folder, _, _ = workshop
    for shot in shots(folder / "data"):
        [record] = shot.image["distortions"]
        assert record["name"] == "vignette"
        again = replay(shot.rgb, Context(), [record], [folder / "workshop.py"])
        assert again[0, 0].sum() < shot.rgb[0, 0].sum()
        assert np.abs(again.astype(int) - shot.read("file_name")[..., ::-1]).mean() < 8
        assert shot.annotations
    config = load_config(folder / "workshop.yaml", {})
    assert len(pickle.loads(pickle.dumps(Distractor("cone", 0, tuple(config.plugins)))).build()) == 2
    assert "cone" not in families(load_config("tabletop", {}).plugins)


def test_distort_takes_a_plugin_by_its_contents(workshop, capsys, tmp_path):
    folder, _, _ = workshop
    arguments = ["distort", folder / "data", "--out", tmp_path / "out", "--only", "vignette", "--severity", 5]
    with pytest.raises(UserError, match="`plugins`"):
        run_command(*arguments)
    run_command(*arguments, "--workers", 1, "--plugin", folder / "workshop.py")
    assert "vignette" in capsys.readouterr().out
    assert {shot.image["distortions"][0]["strength"] for shot in shots(tmp_path / "out")} == {0.9}
    moved = shutil.copy(folder / "workshop.py", tmp_path / "moved.py")
    run_command(*arguments, "--plugin", moved)
    moved.write_text(moved.read_text().replace("0.9", "0.8"))
    with pytest.raises(UserError, match="plugins: was"):
        run_command(*arguments, "--plugin", moved)


def test_a_dataset_holds_the_hash_and_reading_it_runs_nothing(workshop, plugin, tmp_path):
    data = shutil.copytree(workshop[0] / "data", tmp_path / "data")
    manifest = json.loads((data / "dataset.json").read_text())
    [stored] = manifest["config"]["plugins"]
    assert manifest["identity"]["plugins"] == [{"sha256": stored["sha256"]}]
    tell_tale = plugin(f"open({str(tmp_path / 'ran')!r}, 'w')")
    manifest["config"]["plugins"] = manifest["config"]["distort"]["plugins"] = [str(tell_tale)]
    (data / "dataset.json").write_text(json.dumps(manifest))
    validate(GenerateConfig, manifest["config"], "manifest")
    run_command("check", data)
    run_command("distort", data, "--out", tmp_path / "noisy", "--only", "noise", "--workers", 1)
    assert not (tmp_path / "ran").exists()


def test_no_plugin_leaves_no_trace_in_an_identity():
    assert "plugins" not in load_config(None, {}).model_dump_json()


def test_a_file_that_changes_during_a_run_is_refused(plugin):
    config = DistortConfig(plugins=[plugin("# first")], only="mine")
    plugin("# second")
    with pytest.raises(UserError, match="has changed"):
        degrade(GREY, config=config)


def test_working_in_place_spoils_nothing_and_numpy_numbers_reach_the_record(plugin):
    file = plugin(
        "@distortion(sample=lambda draw: {'by': draw.rng.integers(5, 6)}, needs=['depth'])\n"
        "def Darken(image, context, by):\n"
        "    image -= by\n"
        "    context.depth[:] = 9\n"
        "    return image\n"
    )
    config = DistortConfig(plugins=[file], ratios={"darken": 1}, paper_ratios=False, clean_share=0)
    context = Context(np.ones((8, 8), np.float32))
    picture, records = degrade(GREY, context, config)
    assert json.dumps(records) == '[{"name": "darken", "by": 5}]'
    assert (picture.max(), GREY.min(), context.depth.max()) == (123, 128, 1)
    assert (replay(GREY, context, records, [file]) == picture).all()
    assert degrade(GREY, None, config)[1][0]["because"] == "no depth"


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("def broken(:", "line 3: SyntaxError"),
        ("\nimport absent_library", "line 4: ModuleNotFoundError"),
        ("raise SystemExit", "line 3: SystemExit"),
        ("def unmarked(rng): ...", "adds nothing"),
        ("@distractor\ndef mug(rng): ...", "line 3: there is already a distractor named mug"),
        ("@distractor\ndef thing(rng):\n    return rng.uniform('a')", "line 5: ValueError"),
        ("@distractor\ndef thing(): ...", "line 3: TypeError"),
        ("@distractor\ndef thing(rng): ...", "line 3: thing must return a list of Parts"),
        ("@distractor\ndef thing(rng): return [Part(np.eye(3), np.array([[1, 2, 3]]))]", "line 3: .*below 3"),
        ("@distortion\ndef thing(image, context): ...", "line 3: TypeError"),
        ("@distortion(sample=dict, needs=['height'])\ndef thing(): ...", "line 3: needs"),
    ],
)
def test_a_mistake_shows_before_rendering_with_its_file_and_line(plugin, code, cause):
    with pytest.raises(UserError, match=rf"my plugin\.py.*{cause}"):
        checked_catalogue(load_config(None, {"plugins": [plugin(code)]}))


@pytest.mark.parametrize(
    ("drawn", "result", "cause"),
    [
        ("{}", "image / 2", "line 3: mine must return uint8"),
        ("{}", "None", "line 3: mine must return an array"),
        ("{}", "image[99]", "line 5: IndexError"),
        ("{'extra': 1}", "image", "line 3: TypeError.*extra"),
        ("{'name': 1}", "image", "line 3: .*no key among"),
        ("{'x': {1}}", "image", "line 3: a parameter is a set"),
    ],
)
def test_a_faulty_distortion_is_named(plugin, drawn, result, cause):
    file = plugin(f"@distortion(sample=lambda draw: {drawn})\ndef mine(image, context):\n    return {result}")
    with pytest.raises(UserError, match=rf"my plugin\.py, {cause}"):
        degrade(GREY, config=DistortConfig(plugins=[file], only="mine"))


def test_a_placement_must_return_a_layout(plugin):
    config = load_config(None, {"plugins": [plugin("@placement\ndef mine(rng, brief): return []")]})
    with pytest.raises(UserError, match="line 3: mine must return Layout"):
        placements(config.plugins)["mine"](None, None)


def test_a_mistake_in_a_worker_ends_the_command_and_ties_no_folder(plugin, command, tmp_path):
    file = plugin("@placement\ndef mine(rng, brief):\n    return brief.actors")
    arguments = ["generate", "--out", tmp_path / "out", "--images", 1, "--set", "placement=mine"]
    arguments += ["--set", "distractors.count=0", "--device", "cpu"]
    assert "line 5: AttributeError" in command(*arguments, "--plugin", file, status=2).stderr
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["dataset.json"]


def test_a_missing_file_is_named():
    with pytest.raises(UserError, match=r"absent\.py cannot be read"):
        load_config(None, {"plugins": ["absent.py"]})
