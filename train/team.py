"""Data parallelism: over the processes that torchrun started, or else over a CPU's cores.

A detector's step is many small operations, which threads share badly, and one busy core stalls them all.
Processes with a part of the batch each scale nearly in proportion.
"""

import multiprocessing
import os
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import distributed

from cocoset.errors import ChildFailed, JobError, UserError, exit_status

T = TypeVar("T")

# The others wait this long while the leader validates.
_PATIENCE = timedelta(hours=2)


@dataclass(frozen=True)
class Member:
    rank: int
    team_size: int
    cores: int
    """Its share of its machine's."""
    neighbours: int = 1
    """The members on its machine, itself included."""

    def agreed(self, value: T) -> T:
        """The leader's value."""
        shared: list[Any] = [value]
        if self.team_size > 1:
            distributed.broadcast_object_list(shared, 0, device=torch.device("cpu"))
        leaders: T = shared[0]
        return leaders


def leads() -> bool:
    """False in all but the first of torchrun's processes, which alone prints and writes."""
    return not _launched() or os.environ["RANK"] == "0"


def check_batch(batch: int) -> None:
    if _launched() and batch % (size := int(os.environ["WORLD_SIZE"])):
        raise UserError(f"batch = {batch} cannot be shared among {size} processes. Use a multiple of {size}.")


def run_as_team(work: Callable[[Member], T], batch: int, on_cpu: bool, cores: int) -> T:
    """Run `work` in each member, and return this one's result. On a CPU, as many as divide the batch."""
    if _launched():
        return _join_torchrun(work, on_cpu, cores)
    size = max(size for size in range(1, cores + 1) if batch % size == 0) if on_cpu else 1
    return _fork(work, size, cores) if size > 1 else work(Member(0, 1, cores))


def _launched() -> bool:
    # Some clusters set RANK and WORLD_SIZE for every job.
    return "TORCHELASTIC_RUN_ID" in os.environ


def _join_torchrun(work: Callable[[Member], T], on_cpu: bool, cores: int) -> T:
    with _silenced_stdout():
        distributed.init_process_group("gloo" if on_cpu else "cpu:gloo,cuda:nccl", timeout=_PATIENCE)
    neighbours = int(os.environ["LOCAL_WORLD_SIZE"])
    rank, size = distributed.get_rank(), distributed.get_world_size()
    try:
        return work(Member(rank, size, max(cores // neighbours, 1), neighbours))
    except RuntimeError as error:
        if "gloo" in str(error):
            raise JobError("Another of the team's processes has ended. Its message says why.") from None
        raise
    finally:
        distributed.destroy_process_group()


def _fork(work: Callable[[Member], T], size: int, cores: int) -> T:
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    with tempfile.TemporaryDirectory(prefix="cluttergen-") as folder:

        def take_part(rank: int) -> T:
            with _silenced_stdout():
                store = distributed.FileStore(f"{folder}/team", size)
                distributed.init_process_group("gloo", None, _PATIENCE, size, rank, store)
            return work(Member(rank, size, cores // size, size))

        def follow(rank: int) -> None:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            sys.exit(exit_status(lambda: take_part(rank)))

        followers = [
            multiprocessing.get_context("fork").Process(target=follow, args=(rank,))
            for rank in range(1, size)
        ]
        for follower in followers:
            follower.start()
        try:
            return take_part(0)
        except RuntimeError:
            # A follower that fails says why, and shows here only as a lost connection.
            for follower in followers:
                follower.join(1)
                if follower.exitcode:
                    raise ChildFailed(follower.exitcode) from None
            raise
        finally:
            for follower in followers:
                follower.kill()
                follower.join()
            if distributed.is_initialized():
                distributed.destroy_process_group()


@contextmanager
def _silenced_stdout() -> Iterator[None]:
    """Gloo greets its peers from C++."""
    sys.stdout.flush()
    original, nowhere = os.dup(1), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    try:
        yield
    finally:
        os.dup2(original, 1)
        os.close(original)
        os.close(nowhere)
