import io
import re
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from cluttergen.cli import run_command

GUIDE = Path(__file__).parents[2] / "docs/extending.md"


@pytest.fixture(scope="session")
def workshop(tmp_path_factory):
    """The extending guide's files, and `data`: four images made from them, with the arguments that did."""
    folder = tmp_path_factory.mktemp("atelier é")
    for language, name in (("python", "workshop.py"), ("yaml", "workshop.yaml")):
        [code] = re.findall(rf"```{language}\n(.*?)```", GUIDE.read_text(), re.S)
        (folder / name).write_text(code)
    arguments = [
        "generate",
        folder / "workshop.yaml",
        "--out",
        folder / "data",
        "--images",
        4,
        "--workers",
        1,
    ]
    arguments += ["--size", "96x64", "--device", "cpu", "--set", "distractors.count=5"]
    arguments += ["--set", "distort={clean_share: 0, paper_ratios: false}"]
    with redirect_stdout(io.StringIO()) as previewed:
        run_command(*arguments, "--preview")
    assert not (folder / "data").exists()
    run_command(*arguments)
    return folder, arguments, previewed.getvalue()
