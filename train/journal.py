"""A run's curves, for TensorBoard and as plain JSON."""

from pathlib import Path
from typing import Any

from torch.utils.tensorboard import SummaryWriter

from cocoset.files import write_json
from cocoset.run_folder import HISTORY


class Journal:
    def __init__(self, run: Path, step: int, history: list[dict[str, Any]]) -> None:
        """`history` is the checkpoint's. Whatever a killed run logged after that is dropped."""
        self._history, self._run, self._first_step = history, run, step + 1
        self._board: SummaryWriter | None = None

    def note(self, step: int, values: dict[str, float]) -> None:
        # Opened late, so that a run whose first step fails leaves its folder free for another config.
        self._board = self._board or SummaryWriter(
            str(self._run / "tensorboard"), purge_step=self._first_step
        )
        self._history.append({"step": step, **values})
        for name, value in values.items():
            self._board.add_scalar(name, value, step)
        self._board.flush()
        write_json(self._run / HISTORY, self._history)

    def close(self) -> None:
        if self._board:
            self._board.close()
