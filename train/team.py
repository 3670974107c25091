"""Data parallelism over a CPU's cores.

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

import torch
from torch import distributed

from cocoset.errors import ChildFailed, exit_status


@dataclass(frozen=True)
class Member:
    rank: int
    team_size: int
    cores: int
    """Its share of them."""

    def agreed(self, value: float) -> float:
        """The leader's value."""
        shared = torch.tensor(value, dtype=torch.float64)
        if self.team_size > 1:
            distributed.broadcast(shared, 0)
        return float(shared)


def run_as_team(work: Callable[[Member], int], batch: int, on_cpu: bool) -> int:
    """Run `work` in as many processes as divide the batch, and return its result in this one, the leader."""
    cores = len(os.sched_getaffinity(0))
    size = max(size for size in range(1, cores + 1) if batch % size == 0) if on_cpu else 1
    if size == 1:
        return work(Member(0, 1, cores))
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    with tempfile.TemporaryDirectory(prefix="cluttergen-") as folder:

        def take_part(rank: int) -> int:
            with _silenced_stdout():
                store = distributed.FileStore(f"{folder}/team", size)
                distributed.init_process_group("gloo", store=store, rank=rank, world_size=size)
            return work(Member(rank, size, cores // size))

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
    original, nowhere = os.dup(1), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    try:
        yield
    finally:
        os.dup2(original, 1)
        os.close(original)
        os.close(nowhere)
