"""The optimisation loop. Its schedule follows the clock, so that it ends on time on any machine."""

import itertools
import time
from collections import deque
from pathlib import Path
from typing import Any

import torch
from detectron2.modeling import GeneralizedRCNN
from detectron2.utils.events import EventStorage
from torch.nn.parallel import DistributedDataParallel

from cocoset.errors import JobError
from cocoset.progress import progress_bar
from train import runs
from train.config import TrainConfig
from train.crops import Crops
from train.model import mixed_precision
from train.team import Member

_WARM_UP = 0.03
_DECAY_FROM = 0.3
_CHECKPOINT_SECONDS = 120
_MAX_GRADIENT_NORM = 5.0


def learning_rate_factor(progress: float) -> float:
    """Up briefly, level, then straight down to nothing."""
    return max(0.0, min(0.02 + progress / _WARM_UP, 1, (1 - progress) / (1 - _DECAY_FROM)))


def optimise(model: GeneralizedRCNN, crops: Crops, run: Path, started: float, member: Member) -> int:
    """Train, from the run's checkpoint if it has one, and return the steps taken.

    `started` is the monotonic time from which `minutes` count.
    """
    config, leads = crops.config, member.rank == 0
    optimiser = _optimiser(model, config)
    rates = [group["lr"] for group in optimiser.param_groups]
    step, progress = 0, 0.0
    if (run / runs.CHECKPOINT).exists():
        state = runs.load(run / runs.CHECKPOINT)
        model.load_state_dict(state["model"])
        optimiser.load_state_dict(state["optimiser"])
        step, progress = state["step"], state["progress"]
    deadline, resumed_at = started + (1 - progress) * config.minutes * 60, progress
    loaders = member.cores // 4 if model.device.type == "cpu" else member.cores - 1
    torch.set_num_threads(member.cores - loaders)
    torch.manual_seed(config.seed + step + member.rank)
    examples = itertools.count(step * config.batch + member.rank, member.team_size)
    batches = torch.utils.data.DataLoader(
        crops, config.batch // member.team_size, sampler=examples, num_workers=loaders, collate_fn=list
    )
    shared = model.train()
    if member.team_size > 1:
        shared = DistributedDataParallel(model, broadcast_buffers=False, gradient_as_bucket_view=True)
    began = saved = time.monotonic()
    losses: deque[float] = deque(maxlen=100)
    with progress_bar("Training", 100, int(100 * progress), timed_only=True, hidden=not leads) as bar:
        for batch in batches:
            for group, rate in zip(optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * learning_rate_factor(progress)
            losses.append(take_step(shared, optimiser, batch))
            step, now = step + 1, time.monotonic()
            by_clock = resumed_at + (1 - resumed_at) * (now - began) / max(deadline - began, 1e-9)
            progress = step / config.steps if config.steps else member.agreed(by_clock)
            bar.set_postfix_str(f"step {step}, loss {sum(losses) / len(losses):.3f}", refresh=False)
            bar.update(min(100 * progress, 100) - bar.n)
            if progress >= 1:
                break
            if leads and now - saved > _CHECKPOINT_SECONDS:
                state = {"model": model.state_dict(), "optimiser": optimiser.state_dict()}
                runs.save(run / runs.CHECKPOINT, {**state, "step": step, "progress": progress})
                saved = now
    return step


def take_step(model: torch.nn.Module, optimiser: torch.optim.Optimizer, batch: list[dict[str, Any]]) -> float:
    try:
        with EventStorage(), mixed_precision():
            loss = torch.stack(list(model(batch).values())).sum()
    except FloatingPointError:
        raise JobError("Training diverged. Lower learning_rate, and train into a new folder.") from None
    optimiser.zero_grad()
    loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), _MAX_GRADIENT_NORM, foreach=True)
    optimiser.step()
    return float(loss.item())


def _optimiser(model: GeneralizedRCNN, config: TrainConfig) -> torch.optim.Optimizer:
    pretrained = set(model.backbone.bottom_up.body.parameters())
    groups = [
        {
            "params": [p for p in model.parameters() if (p in pretrained) == old and (p.ndim > 1) == decayed],
            "lr": config.backbone_learning_rate if old else config.learning_rate,
            "weight_decay": config.weight_decay * decayed,
        }
        for old, decayed in itertools.product((True, False), repeat=2)
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
