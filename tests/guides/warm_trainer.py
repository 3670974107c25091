"""Serves what `python -m train` would, in forks of one process, so that torch is imported only once.

Its folder holds two FIFOs: `request` brings the working folder and the JSON, and `status` takes the answer.
"""

import json
import multiprocessing
import os
import sys
from pathlib import Path

import train.fit  # noqa: F401
from cocoset.errors import exit_status
from train.__main__ import serve


def answer(folder: str, request: str, log: Path) -> None:
    os.chdir(folder)
    with log.open("w") as sys.stdout:
        sys.stderr = sys.stdout
        status = exit_status(lambda: serve(json.loads(request)))
    os._exit(status)


if __name__ == "__main__":
    here = Path(sys.argv[1])
    while True:
        arguments = *(here / "request").read_text().split("\n", 1), here / "log"
        fork = multiprocessing.get_context("fork").Process(target=answer, args=arguments)
        fork.start()
        fork.join()
        (here / "status").write_text(str(fork.exitcode))
