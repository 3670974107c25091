"""A command in a process of its own, for the Python API.

There no module of the caller's can shadow one of ours, and nothing of Blender's or torch's stays behind.
"""

import codecs
import io
import os
import selectors
import signal
import subprocess
import sys
from collections.abc import Sequence
from tempfile import NamedTemporaryFile

from cocoset.errors import ERROR_FILE, ChildFailed, JobError, UserError


def run_child(words: Sequence[str]) -> None:
    """Run `cluttergen WORDS`, and raise what it would have printed as its error."""
    # Notebooks replace these streams, and would not show what a child writes to the real ones.
    replaced = sys.stdout is not sys.__stdout__ or sys.stderr is not sys.__stderr__
    output = subprocess.PIPE if replaced else None
    sys.stdout.flush()
    with (
        NamedTemporaryFile(prefix="cluttergen-") as errors,
        subprocess.Popen(
            [sys.executable, "-P", "-m", "cluttergen.called", str(os.getpid()), *words],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env={**os.environ, ERROR_FILE: errors.name, "PYTHONUNBUFFERED": "1"},
        ) as process,
    ):
        try:
            _follow(process)
        except BaseException:
            process.send_signal(signal.SIGTERM)
            _follow(process)
            raise
        if process.returncode:
            message = os.fsdecode(errors.read()).strip() or str(ChildFailed(process.returncode))
            raise (UserError if process.returncode == 2 else JobError)(message)


def _follow(process: "subprocess.Popen[bytes]") -> None:
    """Pass on what it writes to pipes, until it has ended."""
    with selectors.DefaultSelector() as pipes:
        for pipe, stream in ((process.stdout, sys.stdout), (process.stderr, sys.stderr)):
            if pipe:
                decoder = codecs.getincrementaldecoder("utf-8")("replace")
                pipes.register(pipe, selectors.EVENT_READ, (stream, decoder))
        while pipes.get_map():
            for ready, _ in pipes.select():
                stream, decoder = ready.data
                if chunk := os.read(ready.fd, io.DEFAULT_BUFFER_SIZE):
                    print(decoder.decode(chunk), end="", file=stream, flush=True)
                else:
                    pipes.unregister(ready.fileobj)
    process.wait()
