"""One step of learning, at the rate that the share of the run done calls for."""

import itertools
from typing import Any

import torch

from cocoset.errors import JobError
from train.config import TrainConfig
from train.models.base import MaskRCNN
from train.muon import Muon

DIVERGED = "Training diverged. Lower learning_rate, and train into a new folder."

_DECAY_FROM = 0.3
_MAX_GRADIENT_NORM = 10.0


def rate_factor(config: TrainConfig, progress: float) -> float:
    """Up briefly and level. Then a tenth at each of `drops`, or without those straight down to nothing."""
    drops = sum(progress >= each for each in config.drops)
    falling = 0.1**drops if config.drops else (1 - progress) / (1 - _DECAY_FROM)
    return max(0.0, min(0.02 + progress / config.warm_up, 1, falling))


class Optimiser:
    def __init__(self, model: MaskRCNN, config: TrainConfig) -> None:
        self._config, self.rate = config, 0.0
        self._parameters = [each for each in model.parameters() if each.requires_grad]
        pretrained = set(model.pretrained_part().parameters())

        def groups(parameters: list[torch.Tensor]) -> list[dict[str, Any]]:
            return [
                {
                    "params": [p for p in parameters if (p in pretrained) == old and (p.ndim > 1) == decayed],
                    "full_rate": config.backbone_learning_rate if old else config.learning_rate,
                    "weight_decay": config.weight_decay * decayed,
                }
                for old, decayed in itertools.product((True, False), repeat=2)
            ]

        hidden = _hidden_matrices(model) if config.optimiser == "muon" else set()
        rest = groups([each for each in self._parameters if each not in hidden])
        self._inner = [
            torch.optim.SGD(rest, momentum=0.9)
            if config.optimiser == "sgd"
            else torch.optim.AdamW(rest, betas=(0.9, 0.99), fused=True),
            Muon(groups([each for each in self._parameters if each in hidden])),
        ]

    def step(self, model: torch.nn.Module, batch: Any, progress: float) -> dict[str, torch.Tensor]:
        """`model` may be wrapped for a team. Returns the losses."""
        factor = rate_factor(self._config, progress)
        self.rate = factor * self._config.learning_rate
        for group in (group for each in self._inner for group in each.param_groups):
            group["lr"] = factor * group["full_rate"]
        try:
            return self._learn(model, batch)
        except FloatingPointError:
            raise JobError(DIVERGED) from None
        except torch.OutOfMemoryError:
            raise JobError(
                "The GPU is out of memory. Lower batch or crop, or an experiment's --jobs."
            ) from None

    def _learn(self, model: torch.nn.Module, batch: Any) -> dict[str, torch.Tensor]:
        losses = model(batch)
        model.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        if self._config.optimiser != "sgd":
            torch.nn.utils.clip_grad_norm_(self._parameters, _MAX_GRADIENT_NORM, foreach=True)
        for each in self._inner:
            each.step()
        return {name: loss.detach() for name, loss in losses.items()}

    def state(self) -> list[dict[str, Any]]:
        return [each.state_dict() for each in self._inner]

    def load(self, states: list[dict[str, Any]]) -> None:
        for each, state in zip(self._inner, states, strict=True):
            each.load_state_dict(state)


def _hidden_matrices(model: MaskRCNN) -> set[torch.Tensor]:
    """Not the classes' rows, nor layers with a few inputs or outputs, such as the stem and depthwise ones."""
    return {
        weight
        for name, weight in model.named_parameters()
        if weight.ndim > 1 and min(weight.shape[:2]) > 4
        if name.rpartition(".")[0] not in model.class_layers()
    }
