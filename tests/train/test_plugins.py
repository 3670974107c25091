"""The extending guide's distortion, drawn afresh in training."""

import hashlib
import re
from pathlib import Path

import pytest

from cocoset.errors import UserError
from train.config import load_config

GUIDE = Path(__file__).parents[2] / "docs/extending.md"


def test_a_plugin_distorts_examples_and_is_part_of_the_run(train, squares, tmp_path):
    [code] = re.findall(r"```python\n(.*?)```", GUIDE.read_text(), re.S)
    plugin, calls = tmp_path / "workshop.py", tmp_path / "calls"
    plugin.write_text(
        code.replace("    shade =", f"    print(1, file=open({str(calls)!r}, 'a'))\n    shade =")
    )
    distort = {"plugins": [plugin], "only": "vignette", "clean_share": 0}
    manifest = train(tmp_path / "run", [squares(tmp_path / "data", 2)], distort=distort)
    assert len(calls.read_text().split()) >= 4
    [noted] = manifest["identity"]["distort"]["plugins"]
    assert noted["sha256"] == hashlib.sha256(plugin.read_bytes()).hexdigest()


def test_an_unknown_distortion_is_refused_at_once():
    with pytest.raises(UserError, match="vignette"):
        load_config(None, {"distort.ratios.vignette": 1})
