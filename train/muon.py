"""Muon (Jordan et al. 2024): each weight matrix moves along its momentum, with the singular values levelled.

Directions in which the gradient is faint then learn as fast as the rest, which a short run needs. PyTorch's
and timm's always compute in bfloat16, which most CPUs only emulate, and do all the work in every process.
"""

from typing import Any

import torch
from torch import distributed

from train.devices import fast_dtype

_MOMENTUM = 0.9
_ITERATIONS = 5
_POLYNOMIAL = (3.4445, -4.775, 2.0315)
"""The factors of s, s³ and s⁵. Repeated, it takes singular values to about 1."""
_ADAMW_STEP = 0.2
"""The typical size of AdamW's step. Matching it lets the two share a learning rate (Liu et al. 2025)."""


class Muon(torch.optim.Optimizer):
    def __init__(self, groups: list[dict[str, Any]]) -> None:
        super().__init__(groups, {"lr": 0.0, "weight_decay": 0.0})

    @torch.no_grad()
    def step(self) -> None:
        learning = [(p, group) for group in self.param_groups for p in group["params"] if p.grad is not None]
        directions = []
        for weight, _ in learning:
            if not (state := self.state[weight]):
                state["momentum"] = torch.zeros_like(weight)
            momentum = state["momentum"].lerp_(weight.grad, 1 - _MOMENTUM)
            # With no gradient, as a mask head has among boxes, levelling would keep old momentum alive.
            direction = weight.grad.lerp(momentum, _MOMENTUM) * weight.grad.abs().amax().sign()
            directions.append(direction.flatten(1).bfloat16())
        for (weight, group), direction in zip(learning, _levelled_as_team(directions), strict=True):
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            size = _ADAMW_STEP * max(direction.shape) ** 0.5
            weight.add_(direction.reshape_as(weight), alpha=-group["lr"] * size)


def levelled(matrix: torch.Tensor) -> torch.Tensor:
    """With the same singular vectors, and singular values near 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return levelled(matrix.T).T
    linear, cubic, quintic = _POLYNOMIAL
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(_ITERATIONS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix


def _levelled_as_team(matrices: list[torch.Tensor]) -> list[torch.Tensor]:
    """All members hold the same matrices, so each levels its share of them for the others."""

    def level(matrix: torch.Tensor) -> torch.Tensor:
        """Machines may compute in different types, but must exchange one."""
        return levelled(matrix.to(fast_dtype(matrix.device))).to(matrix.dtype)

    if not distributed.is_initialized():
        return [level(each) for each in matrices]
    costs = [each.numel() * min(each.shape) for each in matrices]
    loads, sent = [0] * distributed.get_world_size(), []
    for place in sorted(range(len(matrices)), key=costs.__getitem__, reverse=True):
        owner = loads.index(min(loads))
        loads[owner] += costs[place]
        own = owner == distributed.get_rank()
        matrices[place] = (level(matrices[place]) if own else matrices[place]).contiguous()
        sent.append(distributed.broadcast(matrices[place], owner, async_op=True))
    for each in sent:
        each.wait()
    return matrices
