"""Every command in the docs parses, and the guides can be followed from top to bottom."""

import os
import shlex
from pathlib import Path

import pytest
from guides.pages import PAGES, Command, blocks, commands
from guides.reader import PROGRAMS, Reader
from running import started

from cluttergen import api
from cluttergen.child import run_child
from cluttergen.cli import build_parser

GUIDES = {
    "README": {"generate", "train", "predict", "evaluate"},
    "own-objects": {"init", "check", "generate", "report", "train", "predict"},
    "extending": {"generate", "distort", "train"},
    "expo": {"generate", "train", "evaluate"},
    "real-data": {"check", "train", "evaluate"},
    "distortions": {"distort"},
    "clusters": {"generate", "merge"},
    "gpus": {"train"},
    "python": {"generate", "distort", "train", "evaluate", "predict"},
}
"""Each with the commands that following it must really run."""
_ONLY_PARSED = {"README": "check", "extending": "--preview", "distortions": "generate"}
"""A word that marks a slow command whose like another guide runs."""


@pytest.fixture(scope="module")
def warm_python(tmp_path_factory):
    """A program that stands in for the training interpreter."""
    folder = tmp_path_factory.mktemp("trainer")
    os.mkfifo(folder / "request")
    os.mkfifo(folder / "status")
    (program := folder / "python").write_text(
        f"#!/bin/sh\nhere=$PWD; cd {shlex.quote(str(folder))}\n"
        '{ echo "$here"; cat; } | timeout 300 tee request >/dev/null || exit\n'
        'status=$(cat status); cat log; exit "$status"\n'
    )
    program.chmod(0o700)
    with started("train-python", Path(__file__).with_name("warm_trainer.py"), folder, stderr=None):
        yield program


def test_commands_are_found_however_the_shell_holds_them():
    script = (
        "A=1 ./run a \\\n  b  # c\ncd x && cluttergen d > log\nsbatch --wrap './run e $ID/2'\npip install x"
    )
    assert list(commands(script)) == [
        Command(["a", "b"], launched=False),
        Command(["d"], launched=False),
        Command(["e", "1/2"], launched=True),
    ]


@pytest.mark.parametrize(
    "words",
    [
        pytest.param(command.words, id=f"{page}: {' '.join(command.words[:3])}")
        for page in PAGES
        for block in blocks(page)
        if block.language == "sh"
        for command in commands(block.text)
        if command.words[0] not in PROGRAMS
    ],
)
def test_command_parses(words):
    assert build_parser().parse_args(words).run


@pytest.mark.parametrize("page", GUIDES)
def test_guide_can_be_followed(page, warm_python, tmp_path, monkeypatch):
    reader, variables = Reader(), {}
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CLUTTERGEN_TRAIN_PYTHON", str(warm_python))
    monkeypatch.setattr(api, "run_child", lambda words: reader.run(words, run_child))
    for block in blocks(page):
        if block.file_name:
            Path(block.file_name).parent.mkdir(parents=True, exist_ok=True)
            Path(block.file_name).write_text(block.text, "utf-8")
        elif block.language == "sh":
            for command in commands(block.text):
                if _ONLY_PARSED.get(page) not in command.words:
                    reader.follow(command)
        elif block.language == "python" and page == "python":
            exec(block.text, variables)
    assert GUIDES[page] <= set(reader.ran)
