"""What a user is told before the first step, or when it fails."""

import sys
from types import SimpleNamespace

import pytest
import torch

from cocoset.errors import JobError, UserError
from train.__main__ import serve
from train.checks import checked_classes
from train.classes import open_labelled
from train.config import load_config
from train.examples.crops import Crops
from train.examples.pool import Pool
from train.loop import Loop, State
from train.team import Member


class TooLarge(torch.nn.Linear):
    device = torch.device("cpu")
    collate = list

    def pretrained_part(self):
        return self

    def forward(self, _):
        raise torch.OutOfMemoryError


def loop_over(data, run):
    labelled = open_labelled(data, {})
    spec = SimpleNamespace(classes=labelled.classes, working_side=64)
    pools = (Pool(sets, labelled.classes) for sets in ([labelled], []))
    return Loop(
        TooLarge(1, 1), Crops(load_config(None, {"batch": 1, "crop": 64}), spec, *pools), run, 0, None
    )


def test_scoring_on_training_pictures_and_a_limit_out_of_reach_are_noted(squares, tmp_path, capsys):
    data, apart = (open_labelled(squares(tmp_path / name, 2), {}) for name in "ab")
    checked_classes(load_config(None, {"max_synthetic": 2, "max_real": 9}), [data], [], [apart])
    assert not capsys.readouterr().err
    checked_classes(load_config(None, {"max_synthetic": 3}), [data], [], [data])
    notes = capsys.readouterr().err
    assert "max_synthetic = 3, but there are only 2" in notes
    assert "2 of its pictures are also in the training data" in notes


def test_a_batch_too_large_for_the_gpu_is_explained_and_leaves_the_folder_free(squares, tmp_path):
    with pytest.raises(JobError, match="Lower batch"):
        loop_over(squares(tmp_path / "data", 1), tmp_path / "run")(Member(0, 1, 1))
    assert not (tmp_path / "run").exists()


@pytest.mark.filterwarnings("ignore")
def test_a_damaged_picture_in_a_loaders_process_brings_no_traceback(squares, tmp_path):
    loop, picture = loop_over(squares(tmp_path, 1), tmp_path), tmp_path / "0.png"
    picture.write_bytes(picture.read_bytes()[:500])
    with pytest.raises(UserError) as caught:
        next(loop._batches(Member(0, 1, cores=4), State()))
    assert str(caught.value).startswith(f"{picture} is damaged")


def test_a_module_that_the_interpreter_lacks_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(UserError, match="needs the module transformers"):
        serve({"command": "depth", "model": "any", "listing": "any"})
