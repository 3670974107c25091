"""The course of a run: resuming, validating, logging and starting from another."""

import copy
import json

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from cocoset.errors import JobError, UserError
from train import loop, runs
from train.config import load_config
from train.optimiser import Optimiser
from train.scoring.scores import Scorer


def test_an_interrupted_run_resumes_from_its_checkpoint(squares, train, tmp_path, monkeypatch):
    data, run, real_step, rates = [squares(tmp_path / "data", 2)], tmp_path / "run", Optimiser.step, []

    def step(self, *arguments):
        losses = real_step(self, *arguments)
        rates.append(self.rate)
        if len(rates) == 4:
            raise KeyboardInterrupt
        return losses

    monkeypatch.setattr(Optimiser, "step", step)
    monkeypatch.setattr(loop, "_CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        train(run, data, steps=5, learning_rate=0.001)
    train(run, data, steps=5, learning_rate=0.001)
    # The fourth step is taken again, and then the fifth, on the way down from 30% to the end.
    assert rates[3:] == pytest.approx(np.array([0.4, 0.4, 0.2]) / 0.7 * 0.001)
    assert {path.name for path in run.iterdir()} == {"run.json", "model.pt", "history.json", "tensorboard"}
    history = json.loads((run / "history.json").read_text())
    logged = EventAccumulator(str(run / "tensorboard")).Reload().Scalars("loss")
    assert [each.step for each in logged] == [each["step"] for each in history] == [1, 2, 3, 4, 5]
    assert [each.value for each in logged] == pytest.approx([each["loss"] for each in history])


def test_a_restored_optimiser_takes_the_same_step(squares, train, tmp_path):
    train(tmp_path / "run", [squares(tmp_path / "data", 1)], steps=1)
    model, config = runs.load_model(tmp_path / "run")[0], load_config(None, {})

    def pull(optimiser, model, target):
        def losses(_):
            return {"distance": sum((each - target).square().sum() for each in model.roi_heads.parameters())}

        losses.zero_grad = model.zero_grad
        optimiser.step(losses, None, 0.1)

    first = Optimiser(model, config)
    pull(first, model, 0)
    runs.save(tmp_path / "state.pt", {"optimiser": first.state()})
    twin = copy.deepcopy(model)
    second = Optimiser(twin, config)
    second.load(runs.load(tmp_path / "state.pt")["optimiser"])
    pull(first, model, 1)
    pull(second, twin, 1)
    assert all(map(torch.equal, model.parameters(), twin.parameters()))


def test_the_weights_with_the_best_validation_are_kept(squares, train, tmp_path, monkeypatch, capsys):
    data, scores, weights, real_step = squares(tmp_path / "data", 1), iter([10, 30, 20]), [], Optimiser.step

    def step(self, model, *arguments):
        losses = real_step(self, model, *arguments)
        weights.append(model.roi_heads.narrow.weight.detach().clone())
        return losses

    monkeypatch.setattr(Optimiser, "step", step)
    monkeypatch.setattr(Scorer, "box_ap", lambda *_: next(scores))
    train(tmp_path / "run", [data], val=data, steps=5, validate_every=2)
    kept = runs.load(tmp_path / "run/model.pt")["roi_heads.narrow.weight"]
    assert [torch.equal(kept, each) for each in weights] == [False, False, False, True, False]
    assert "kept step 4" in capsys.readouterr().out


def test_a_run_starts_from_anothers_weights(squares, train, tmp_path):
    data = [squares(tmp_path / "data", 1)]
    train(tmp_path / "first", data, network={"box_channels": 32})
    train(tmp_path / "second", real=data, start_from=tmp_path / "first", seed=1, learning_rate=1e-9)
    first, second = (runs.load(tmp_path / name / "model.pt") for name in ("first", "second"))
    assert torch.allclose(first["roi_heads.classes.weight"], second["roi_heads.classes.weight"], atol=1e-6)


def test_divergence_is_an_error_and_leaves_no_weights(squares, train, tmp_path):
    with pytest.raises(JobError, match="diverged"):
        train(tmp_path / "run", [squares(tmp_path / "data", 1)], steps=4, optimiser="sgd", learning_rate=1e30)
    assert not (tmp_path / "run/model.pt").exists()


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_a_gpu_that_is_asked_for_and_absent_is_an_error(squares, train, tmp_path):
    with pytest.raises(UserError, match="sees no GPU"):
        train(tmp_path / "run", [squares(tmp_path / "data", 1)], device="cuda")
