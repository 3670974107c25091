"""The wheel, unpacked away from the checkout and used from a folder of the user's own modules."""

import ast
import os
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import distributions, packages_distributions
from pathlib import Path

import pytest
from guides.stand_ins import write_dataset
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
PACKAGES = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True
    )
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


@pytest.fixture
def python(site, tmp_path):
    """Runs Python on the wheel. The user's folder comes first on the path, as an IDE would put it."""
    for name in ("train.py", "distort.py", "assets/__init__.py", "configs/generate/expo.yaml"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("MINE = True\n")
    write_dataset(tmp_path / "photos", ["cup"])

    def run(*words, status=0, **variables):
        variables = {
            **os.environ,
            "PYTHONPATH": f"{tmp_path}:{site}",
            "CLUTTERGEN_TRAIN_PYTHON": "",
            **variables,
        }
        done = subprocess.run(
            [sys.executable, *words], cwd=tmp_path, env=variables, capture_output=True, text=True
        )
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
        return done

    return run


def write_program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o700)


def test_it_holds_every_file_of_every_package(site):
    files = [
        path.relative_to(ROOT) for name in PACKAGES for path in (ROOT / name).rglob("*") if path.is_file()
    ]
    assert Path("cluttergen/py.typed") in files
    assert [file for file in files if "__pycache__" not in file.parts and not (site / file).is_file()] == []


def test_pip_installs_all_that_it_imports_outside_training(site):
    installed, wanted = set(), list(PROJECT["project"]["dependencies"])
    while wanted:
        each = Requirement(wanted.pop())
        if (name := canonicalize_name(each.name)) not in installed and (
            not each.marker or each.marker.evaluate()
        ):
            installed.add(name)
            wanted += [need for found in distributions(name=name) for need in found.requires or []]
    sources = (file for name in PACKAGES if name != "train" for file in (site / name).rglob("*.py"))
    imported = {
        (node.module if isinstance(node, ast.ImportFrom) else node.names[0].name).partition(".")[0]
        for file in sources
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Import | ast.ImportFrom)
    }
    owners = packages_distributions()
    libraries = (imported & owners.keys()) - set(PACKAGES)
    assert "numpy" in libraries
    assert [name for name in libraries if installed.isdisjoint(map(canonicalize_name, owners[name]))] == []


def test_generate_finds_its_presets_and_assets(python, tmp_path):
    tiny = ["--images=1", "--size=32x32", "--set=distractors.count=1", "--set=targets.count=1"]
    python("-m", "cluttergen", "generate", "expo", *tiny, "--out=out")
    assert (tmp_path / "out/images/000000.jpg").is_file()


def test_a_script_named_train_py_keeps_its_own_modules(python, site, tmp_path):
    (tmp_path / "train.py").write_text(
        "import assets, cluttergen, numpy\n"
        "from cluttergen import distortions, plugins\n"
        "assert plugins.Context is distortions.Context\n"
        "import distort\n"
        "assert assets.MINE and distort.MINE\n"
        "assert distortions.apply(numpy.zeros((8, 8, 3), 'u1'), 'noise')[0].any()\n"
        "noisy = cluttergen.distort('photos', out='out', only='noise', workers=1)\n"
        "print(noisy.folder, cluttergen.__file__)\n"
    )
    assert (
        python("train.py").stdout.splitlines()[-1] == f"{tmp_path / 'out'} {site / 'cluttergen/__init__.py'}"
    )


def test_a_missing_system_library_is_named_with_its_remedy(python, site, tmp_path):
    cause = "libXi.so.6: cannot open shared object file: No such file or directory"
    (tmp_path / "bpy.py").write_text(f"raise ImportError({cause!r})")
    said = python("-m", "cluttergen", "generate", "--images=1", "--out=out", status=2).stderr
    assert cause in said
    [apt] = [line.strip() for line in said.splitlines() if "apt install" in line]
    assert "libxi6" in apt
    assert apt in (ROOT / "docs/install.md").read_text("utf-8")


def test_train_installs_its_environment_once_and_gives_it_only_our_packages(python, tmp_path):
    write_program(tmp_path / "bin/interpreter", '[ "$2" = -c ] || { cat >/dev/null; ls "$PYTHONPATH"; }')
    write_program(
        tmp_path / "bin/pixi",
        'echo "$3" >>installs; install -D bin/interpreter "$(dirname "$3")/.pixi/envs/$5/bin/python"',
    )
    variables = {
        "PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}",
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
    }
    for _ in range(2):
        done = python("-m", "cluttergen", "train", "--data=photos", "--out=run", **variables)
        assert sorted(done.stdout.split()) == sorted(PACKAGES)
    [manifest] = map(Path, (tmp_path / "installs").read_text().splitlines())
    assert manifest.is_relative_to(tmp_path / "cache/cluttergen")
    features = tomllib.loads(manifest.read_text())["tool"]["pixi"]["feature"]
    assert features == {"train": PROJECT["tool"]["pixi"]["feature"]["train"]}


def test_a_failed_install_names_the_way_round_it(python, tmp_path):
    write_program(tmp_path / "bin/pixi", "exit 1")
    variables = {
        "PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}",
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
    }
    done = python("-m", "cluttergen", "train", "--data=photos", "--out=run", status=1, **variables)
    assert "CLUTTERGEN_TRAIN_PYTHON" in done.stderr
