"""What a resumed run tries again, and what a manifest gives back, with no Blender."""

from types import SimpleNamespace

from scenery import write_png

from blender_gen.bop import models
from blender_gen.config import load_config
from blender_gen.identity import details, identity
from blender_gen.preflight import checked_catalogue, survey
from blender_gen.survey import Survey
from cocoset.files import digest
from cocoset.store import open_store


def test_a_resumed_run_loads_only_its_targets_and_the_files_that_changed(tmp_path):
    for name in ("target.obj", "bare.obj", "skinned.obj", "skin.mtl"):
        (tmp_path / name).write_text(name)
    write_png(tmp_path / "photo.png", [[(0, 0, 0)]])
    own = {"distractors.models": [tmp_path], "backgrounds.photos": [tmp_path]}
    config = load_config(None, {"models": [tmp_path / "target.obj"], **own})
    catalogue, out = checked_catalogue(config), tmp_path / "out"

    def start():
        tried = set()

        def run(tasks):
            for task in tasks:
                if task[0] == "survey":
                    path = task[1].source.path
                    named = (tmp_path / "skin.mtl",) * (path.stem == "skinned")
                    tried.add(path.stem)
                    yield task, Survey((), 1, "z", 1, (), (), False, digest([path, *named]), named)
                elif task[0] == "check_picture":
                    tried.add(task[1].stem)

        return survey(catalogue, SimpleNamespace(run=run), out).files, tried

    files, tried = start()
    assert tried == {"target", "bare", "skinned", "photo"}
    with open_store(out, identity(config, catalogue, files), details(config, files, None)) as store:
        assert start() == (files, tried)
        store.commit(0, {})
    again, tried = start()
    assert (list(again.items()), tried) == (list(files.items()), {"target"})
    (tmp_path / "skin.mtl").write_text("edited")
    changed, tried = start()
    assert tried == {"target", "skinned"}
    assert identity(config, catalogue, changed) != identity(config, catalogue, files)


def test_bop_finds_the_models_of_a_stored_config_that_sets_a_material(tmp_path):
    entries = [{"marker": "red"}, {"marker": "blue", "material": {"roughness": 0.2}}]
    config = load_config(None, {"models": entries, "targets.material.finish": "steel"})
    targets = models._targets(tmp_path, config.model_dump(mode="json"))
    assert [target.asset for target in targets] == [each.asset for each in checked_catalogue(config).targets]
