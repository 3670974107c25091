"""Commands in the background, and the workers that tests give to a pool."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

from cocoset.errors import UserError

TESTS = Path(__file__).parent
_PATIENCE_SECONDS = 180


@contextmanager
def started(*words, **options):
    """./run, which is killed if it outlives the block."""
    arguments = [TESTS.parent / "run", *map(str, words)]
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True, **options}
    with subprocess.Popen(arguments, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, process=None):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (value := condition()):
        assert process is None or process.poll() is None, process.stderr and process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return value


def children(process):
    return psutil.Process(process.pid).children()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def finding_tests(environment=os.environ.copy):
    """The environment of a worker that is defined in this folder."""
    return {**environment(), "PYTHONPATH": str(TESTS)}


class Toy:
    """A worker that misbehaves on request."""

    def __init__(self, threads, scratch):
        self.held = []

    def pid(self, *_):
        return os.getpid()

    def grow(self, size):
        self.held.append(b"x" * size)
        return os.getpid()

    def refuse(self):
        raise UserError("a.obj is no model")

    def misbehave(self, how, tries: Path, times):
        with tries.open("a") as file:
            file.write(f"{os.getpid()}\n")
        if len(tries.read_text().split()) > times:
            return "done"
        match how:
            case "crash":
                os.kill(os.getpid(), signal.SIGKILL)
            case "freeze":
                os.kill(os.getpid(), signal.SIGSTOP)
            case "swell":
                self.grow(200 * 2**20)
                time.sleep(600)
            case "dawdle":
                time.sleep(600)
        raise ValueError("a bug")
