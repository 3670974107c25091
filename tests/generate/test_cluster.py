"""`generate` and `distort` on a Dask cluster that listens on 127.0.0.1 alone."""

import json
import os
import socket
import subprocess
from contextlib import ExitStack

import pytest
from running import Toy, children, has_ended, started, wait_until
from scenery import SMALL, contents, labels

from cocoset.errors import UserError
from cocoset.workers.options import WorkerOptions
from cocoset.workers.tasks import Recipe

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The scheduler's address, and a function that adds a worker."""
    folder = tmp_path_factory.mktemp("cluster")
    options = {"stderr": subprocess.DEVNULL, "cwd": folder, "env": {**os.environ, "TMPDIR": str(folder)}}
    with ExitStack() as stack:
        note = folder / "scheduler.json"
        scheduler = stack.enter_context(
            started("dask", "scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", note, **options)
        )
        wait_until(lambda: note.exists() and note.read_text().endswith("}"), scheduler)
        address = json.loads(note.read_text())["address"]
        workers = []

        def running_workers(count):
            while len(alive := [each for each in workers if each.poll() is None]) < count:
                words = ["dask", "worker", address, *LOOPBACK, "--no-nanny", "--nthreads", 1]
                workers.append(stack.enter_context(started(*words, **options)))
            return alive

        yield address, running_workers


def test_a_run_survives_the_loss_of_every_worker_and_gives_the_local_labels(cluster, dataset, tmp_path):
    address, workers = cluster
    [first] = workers(1)
    with started("generate", *SMALL, "--images", 6, "--scheduler", address, "--out", tmp_path) as process:
        wait_until(lambda: list(tmp_path.glob("records/*.json")), process)
        [blender] = children(first)
        first.kill()
        first.wait()
        wait_until(lambda: has_ended(blender))
        assert len(list(tmp_path.glob("records/*.json"))) < 6
        [second] = workers(1)
        assert process.wait() == 0, process.stderr.read()
    assert labels(tmp_path) == labels(dataset)
    wait_until(lambda: not children(second))


def test_a_killed_command_leaves_no_process_on_the_cluster(cluster, tmp_path):
    address, workers = cluster
    [worker] = workers(1)
    with started("generate", *SMALL, "--images", 500, "--scheduler", address, "--out", tmp_path) as process:
        wait_until(lambda: list(tmp_path.glob("records/*.json")), process)
    wait_until(lambda: not children(worker))
    assert len(list(tmp_path.glob("records/*.json"))) < 500


def test_distort_gives_the_local_files(cluster, command, dataset, tmp_path):
    address, workers = cluster
    workers(1)
    command("distort", dataset, "--seed", 5, "--scheduler", address, "--out", tmp_path / "cluster")
    command("distort", dataset, "--seed", 5, "--workers", 1, "--out", tmp_path / "local")
    assert contents(tmp_path / "cluster") == contents(tmp_path / "local")


@pytest.mark.parametrize("address", ["tcp://127.0.0.1", "pigeon://127.0.0.1:1", "tls://127.0.0.1:1"])
def test_an_address_that_cannot_work_is_named(address):
    with pytest.raises(UserError, match=f"--scheduler {address}"):
        WorkerOptions(scheduler=address).open(Recipe(Toy, 1, 1), 1)


def test_a_scheduler_that_is_not_there_is_named(command, tmp_path):
    impatient = {**os.environ, "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "0.2s"}
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        done = command("generate", "--scheduler", address, "--out", tmp_path / "out", env=impatient, status=2)
    assert f"--scheduler {address}" in done.stderr
    assert not (tmp_path / "out").exists()
