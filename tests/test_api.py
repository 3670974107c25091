"""The Python API. tests/guides runs its guide, which renders, trains, scores and predicts."""

import inspect
import io
import json
import signal
import subprocess
import sys
from contextlib import redirect_stdout

import numpy as np
import psutil
import pytest
from guides.stand_ins import write_dataset
from running import has_ended, wait_until

import cluttergen
from cluttergen import api
from cluttergen.cli import build_parser, run_command
from cocoset.settings import parse_assignments


@pytest.fixture
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_dataset(tmp_path / "photos", ["cup"])
    return tmp_path / "photos"


@pytest.fixture
def trainer(tmp_path, monkeypatch):
    """Puts a shell script in the place of the training interpreter."""

    def install(script):
        (program := tmp_path / "python").write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o700)
        monkeypatch.setenv("CLUTTERGEN_TRAIN_PYTHON", str(program))

    return install


class Parsed(Exception):
    pass


def parsed(monkeypatch, function, *arguments, **keywords):
    def parse(words):
        raise Parsed(build_parser().parse_args(words))

    monkeypatch.setattr(api, "run_child", parse)
    with pytest.raises(Parsed) as caught:
        function(*arguments, **keywords)
    return caught.value.args[0]


def test_importing_it_loads_no_other_library():
    code = "import sys; before = set(sys.modules); import cluttergen; print(*set(sys.modules) - before)"
    loaded = {
        name.partition(".")[0]
        for name in subprocess.check_output([sys.executable, "-c", code], text=True).split()
    }
    assert loaded - sys.stdlib_module_names == {"cluttergen", "cocoset"}


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("generate", []), ("distort", ["a"]), ("train", []), ("predict", ["a", "b"]), ("report", ["a"])],
)
def test_every_option_has_a_keyword(name, arguments):
    options = vars(build_parser().parse_args([name, *arguments, "--out=x"])).keys()
    spellings = {"set": "settings", "plugin": "plugins", "no_distort": "distort", "run_folder": "run"}
    keywords = {spellings.get(option, option) for option in options - {"run", "preview", "blend"}}
    assert keywords == set(inspect.signature(getattr(cluttergen, name)).parameters)


def test_values_reach_the_command_unchanged(monkeypatch, tmp_path):
    settings = {"a.b": np.int64(3), "c": {"d": [tmp_path, None, True]}, "e": "no: é 👩 #"}
    args = parsed(
        monkeypatch,
        cluttergen.generate,
        "-a.yaml",
        out="-b",
        models=tmp_path.glob("../.."),
        size=(64, 48),
        seed=0,
        settings=settings,
    )
    assert (args.config, str(args.out), args.size, args.seed, args.images) == (
        "-a.yaml",
        "-b",
        "64x48",
        0,
        None,
    )
    assert args.models == [f"{tmp_path}/../.."]
    assert parse_assignments(args.set) == {**settings, "c": {"d": [str(tmp_path), None, True]}}


@pytest.mark.parametrize(
    ("given", "names"), [(False, None), (True, []), ("fog", ["fog"]), (["a", "b"], ["a", "b"])]
)
def test_robustness_and_renames(monkeypatch, given, names):
    args = parsed(monkeypatch, cluttergen.evaluate, "r", "d", robustness=given, rename={"a": "b", "c": None})
    assert (args.run_folder, args.dataset, args.robustness, args.rename) == ("r", "d", names, ["a=b", "c="])


def test_report_returns_its_page(photos, monkeypatch):
    monkeypatch.setattr(api, "run_child", lambda words: run_command(*words))
    page = cluttergen.report("photos", pictures=1)
    assert page == photos / "report.html"
    assert page.is_file()


def test_distort_returns_its_files_and_prints_where_a_notebook_looks(photos, tmp_path):
    with redirect_stdout(io.StringIO()) as output:
        noisy = cluttergen.distort(photos, out="bruité", only="noise", workers=1)
    assert (noisy.folder, noisy.train, noisy.val) == (tmp_path / "bruité", noisy.annotations, None)
    assert {each["distortions"][0]["name"] for each in json.loads(noisy.train.read_text())["images"]} == {
        "noise"
    }
    assert f"20 images in {noisy.annotations}" in output.getvalue()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cluttergen.generate(out="out", settings={"imgaes": 1}), "Did you mean 'images'"),
        (lambda: cluttergen.generate(out="out", device="abacus"), "invalid choice: 'abacus'"),
        (lambda: cluttergen.train(data="photos", out="out", settings={"bacth": 1}), "Did you mean 'batch'"),
    ],
)
def test_a_mistake_raises_its_message_and_prints_none(photos, capfd, call, message):
    with pytest.raises(cluttergen.UserError, match=message):
        call()
    assert message not in capfd.readouterr().err


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("kill -9 $$", "killed by signal 9"),
        (
            f"{sys.executable} -c 'from cocoset.errors import *; sys.exit(exit_status(lambda: 1 / 0))'",
            "ZeroDivisionError",
        ),
    ],
)
def test_a_crash_in_training_raises_its_cause(photos, trainer, script, message):
    trainer(script)
    with pytest.raises(cluttergen.JobError, match=message):
        cluttergen.train(data=photos, out="out")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_work_ends_with_its_caller(photos, trainer, tmp_path, stop):
    trainer("cat >/dev/null; touch started; exec sleep 600")
    code = (
        "import cluttergen, signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "cluttergen.train(data='photos', out='out')"
    )
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE, text=True) as caller:
        wait_until((tmp_path / "started").exists, caller)
        workers = psutil.Process(caller.pid).children(recursive=True)
        caller.send_signal(stop)
        assert len(workers) == 2
        wait_until(lambda: all(map(has_ended, workers)))
        assert ("KeyboardInterrupt" in caller.stderr.read()) == (stop == signal.SIGINT)
