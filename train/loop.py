"""The optimisation loop. Its schedule follows the clock, so that it ends on time on any machine."""

import copy
import itertools
import math
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch.nn.parallel import DistributedDataParallel

from cocoset.errors import JobError, UserError
from cocoset.progress import progress_bar
from cocoset.run_folder import CHECKPOINT
from train import runs
from train.devices import device_name
from train.examples.crops import Crops
from train.journal import Journal
from train.models.base import MaskRCNN
from train.optimiser import DIVERGED, Optimiser
from train.team import Member

_CHECKPOINT_SECONDS = 120
_NOTE_SECONDS = 30
_MAX_LOADERS = 16


@dataclass
class State:
    """With the model's and the optimiser's, this is a checkpoint."""

    step: int = 0
    progress: float = 0.0
    minutes: float = 0.0
    history: list[dict[str, Any]] = field(default_factory=list)
    best: dict[str, Any] = field(default_factory=dict)
    """The `step`, `AP` and `weights` of the best validation so far."""


@dataclass(frozen=True)
class Loop:
    model: MaskRCNN
    crops: Crops
    run: Path
    started: float
    """The monotonic time from which `minutes` count."""
    validate: Callable[[], float] | None

    def __call__(self, member: Member) -> State:
        """Train, from the run's checkpoint if it has one. The leader ends with the weights to keep."""
        config, model = self.crops.config, self.model.train()
        optimiser, state = Optimiser(model, config), State()
        file = self.run / CHECKPOINT
        # The other machines of a team need not see the leader's disk.
        if stored := member.agreed(runs.load(file) if member.rank == 0 and file.exists() else None):
            model.load_state_dict(stored["model"])
            optimiser.load(stored["optimiser"])
            state = State(**stored["state"])
        steps = self._steps(member, optimiser, state)
        if member.rank == 0:
            self._lead(steps, optimiser, state)
        else:
            for _ in steps:
                pass
        if state.best:
            model.load_state_dict(state.best["weights"])
        return state

    def _steps(self, member: Member, optimiser: Optimiser, state: State) -> Iterator[dict[str, torch.Tensor]]:
        """Advances `state`, and yields each step's losses."""
        config, shared = self.crops.config, self.model
        if member.team_size > 1:
            shared = DistributedDataParallel(shared, broadcast_buffers=False, gradient_as_bucket_view=True)
        torch.manual_seed(config.seed + state.step * member.team_size + member.rank)
        resumed_at, earlier_minutes, began = state.progress, state.minutes, time.monotonic()
        seconds_left = self.started + (1 - resumed_at) * config.minutes * 60 - began
        for batch in self._batches(member, state):
            losses = optimiser.step(shared, batch, state.progress)
            state.step, now = state.step + 1, time.monotonic()
            state.minutes = earlier_minutes + (now - self.started) / 60
            by_clock = resumed_at + (1 - resumed_at) * (now - began) / max(seconds_left, 1e-9)
            state.progress = state.step / config.steps if config.steps else member.agreed(by_clock)
            yield losses
            if state.progress >= 1:
                return

    def _batches(self, member: Member, state: State) -> Iterator[Any]:
        config, on_gpu = self.crops.config, self.model.device.type == "cuda"
        loaders = min(member.cores - 1 if on_gpu else member.cores // 4, _MAX_LOADERS)
        torch.set_num_threads(1 if on_gpu else member.cores - loaders)
        numbers = itertools.count(state.step * config.batch + member.rank, member.team_size)

        def share_done(number: int) -> float:
            # Loaders run ahead of the steps.
            return number // config.batch / config.steps if config.steps else state.progress

        loader = torch.utils.data.DataLoader(
            self.crops.shared_among(member.neighbours * max(loaders, 1)),
            config.batch // member.team_size,
            sampler=((number, share_done(number)) for number in numbers),
            num_workers=loaders,
            collate_fn=self.model.collate,
            pin_memory=on_gpu,
            # The labels lie in unnamed files, which only a fork inherits.
            multiprocessing_context="fork" if loaders else None,
        )
        try:
            yield from loader
        except UserError as error:
            # Left to the garbage collector, each loader would take five seconds to stop.
            traceback.clear_frames(error.__traceback__)
            # A loader's process puts its traceback before the message.
            raise UserError(str(error).rpartition("UserError: ")[2].strip()) from None

    def _lead(self, steps: Iterator[dict[str, torch.Tensor]], optimiser: Optimiser, state: State) -> None:
        """Report, validate and save between the steps."""
        every, recent = self.crops.config.validate_every, defaultdict(list)
        saved = noted = time.monotonic()
        title = f"Training on {device_name(self.model.device)}"
        with (
            closing(Journal(self.run, state.step, state.history)) as journal,
            progress_bar(title, 100, int(100 * state.progress), timed_only=True) as bar,
        ):
            for losses in steps:
                for name, loss in losses.items():
                    recent[name].append(loss)
                now, ended = time.monotonic(), state.progress >= 1
                validating = self.validate and every and (ended or state.step % every == 0)
                saving = not ended and now - saved > _CHECKPOINT_SECONDS
                overdue = now - noted > _NOTE_SECONDS or 100 * state.progress > bar.n + 1
                if ended or validating or saving or overdue:
                    values = _mean_losses(recent)
                    values |= {"learning_rate": optimiser.rate, "minutes": state.minutes}
                    journal.note(state.step, values | (self._validated(state) if validating else {}))
                    bar.set_postfix_str(f"step {state.step}, loss {values['loss']:.3f}", refresh=False)
                    bar.update(min(100 * state.progress, 100) - bar.n)
                    recent, noted = defaultdict(list), now
                if saving:
                    self._save(optimiser, state)
                    saved = now

    def _save(self, optimiser: Optimiser, state: State) -> None:
        stored = {"model": self.model.state_dict(), "optimiser": optimiser.state(), "state": vars(state)}
        runs.save(self.run / CHECKPOINT, stored)

    def _validated(self, state: State) -> dict[str, float]:
        assert self.validate
        self.model.eval()
        score = self.validate()
        self.model.train()
        if score >= state.best.get("AP", 0):
            state.best = {"step": state.step, "AP": score, "weights": copy.deepcopy(self.model.state_dict())}
        return {"val_AP": score}


def _mean_losses(recent: dict[str, list[torch.Tensor]]) -> dict[str, float]:
    """Losses are read only now and then, as reading one makes a GPU wait."""
    means = {f"loss/{name}": torch.stack(values).mean().item() for name, values in recent.items()}
    if not math.isfinite(total := sum(means.values())):
        raise JobError(DIVERGED)
    return {"loss": total, **means}
