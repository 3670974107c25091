"""Muon, against the singular value decomposition and PyTorch's own."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from train import muon, team


@given(st.integers(0, 999), st.integers(2, 12), st.integers(24, 60), st.booleans(), st.floats(-6, 3))
def test_levelling_keeps_the_singular_vectors_and_brings_the_values_near_one(seed, few, many, tall, power):
    shape = (many, few) if tall else (few, many)
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(seed)) * 10**power
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    values = left.T @ muon.levelled(matrix) @ right.T
    assert torch.allclose(values, values.diag().diag(), atol=0.01)
    assert 0.6 < values.diag().min() <= values.diag().max() < 1.25


def moved(make_optimiser, shapes):
    """How weights of these shapes change over three steps of seeded gradients."""
    generator = torch.Generator().manual_seed(0)
    weights = [torch.nn.Parameter(torch.ones(shape)) for shape in shapes]
    optimiser = make_optimiser([{"params": weights, "lr": 0.01, "weight_decay": 0.1}])
    for _ in range(3):
        for weight in weights:
            weight.grad = torch.randn(weight.shape, generator=generator)
        optimiser.step()
    return torch.cat([weight.detach().flatten() - 1 for weight in weights])


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_steps_are_pytorchs_with_kernels_as_matrices(monkeypatch, dtype):
    monkeypatch.setattr(muon, "fast_dtype", lambda _: dtype)
    ours = moved(muon.Muon, [(8, 4, 3, 3), (40, 16)])
    theirs = moved(
        lambda groups: torch.optim.Muon(groups, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
        [(8, 36), (40, 16)],
    )
    assert (ours - theirs).norm() < 0.04 * theirs.norm()


def test_a_layer_stops_when_its_gradient_does():
    weight = torch.nn.Parameter(torch.zeros(8, 8))
    optimiser, places = muon.Muon([{"params": [weight], "lr": 0.01}]), []
    for weight.grad in (torch.eye(8), torch.zeros(8, 8)):
        optimiser.step()
        places.append(weight.detach().clone())
    assert (places[0].diag() < 0).all()
    assert torch.equal(*places)


def test_each_member_of_a_team_takes_the_step_that_one_takes_alone():
    shapes = [(8, 4, 3, 3), (40, 16), (16, 40), (8, 8), (32, 8, 1, 1)]
    alone = moved(muon.Muon, shapes)

    def work(member):
        own, everyones = moved(muon.Muon, shapes), [torch.empty_like(alone) for _ in range(member.team_size)]
        torch.distributed.all_gather(everyones, own)
        return everyones

    assert [torch.equal(each, alone) for each in team.run_as_team(work, 2, True, 2)] == [True, True]
