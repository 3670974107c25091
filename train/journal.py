"""A run's curves, for TensorBoard and as plain JSON."""

from pathlib import Path
from typing import Any

from torch.utils.tensorboard import SummaryWriter

from cocoset.files import write_json
from cocoset.run_folder import HISTORY


class Journal:
    def __init__(self, run: Path, step: int, history: list[dict[str, Any]]) -> None:
        """`history` is the checkpoint's. Whatever a killed run logged after that is dropped."""
        self.history, self._file = history, run / HISTORY
        self._board = SummaryWriter(str(run / "tensorboard"), purge_step=step + 1)

    def note(self, step: int, values: dict[str, float]) -> None:
        self.history.append({"step": step, **values})
        for name, value in values.items():
            self._board.add_scalar(name, value, step)
        self._board.flush()
        write_json(self._file, self.history)

    def close(self) -> None:
        self._board.close()
