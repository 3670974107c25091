"""One step of learning, at the rate that the share of the run done calls for."""

import itertools
from typing import Any

import torch

from cocoset.errors import JobError
from train.config import TrainConfig
from train.models.base import MaskRCNN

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
        groups = [
            {
                "params": [
                    p for p in self._parameters if (p in pretrained) == old and (p.ndim > 1) == decayed
                ],
                "full_rate": config.backbone_learning_rate if old else config.learning_rate,
                "weight_decay": config.weight_decay * decayed,
            }
            for old, decayed in itertools.product((True, False), repeat=2)
        ]
        if config.optimiser == "sgd":
            self._inner = torch.optim.SGD(groups, momentum=0.9)
        else:
            self._inner = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)

    def step(self, model: torch.nn.Module, batch: Any, progress: float) -> dict[str, torch.Tensor]:
        """`model` may be wrapped for a team. Returns the losses."""
        factor = rate_factor(self._config, progress)
        self.rate = factor * self._config.learning_rate
        for group in self._inner.param_groups:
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
        self._inner.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        if self._config.optimiser != "sgd":
            torch.nn.utils.clip_grad_norm_(self._parameters, _MAX_GRADIENT_NORM, foreach=True)
        self._inner.step()
        return {name: loss.detach() for name, loss in losses.items()}

    def state(self) -> dict[str, Any]:
        return dict(self._inner.state_dict())

    def load(self, state: dict[str, Any]) -> None:
        self._inner.load_state_dict(state)
