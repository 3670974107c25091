"""A worker process: it builds one object, then calls its methods as it is asked."""

import ctypes
import errno
import os
import pickle
import signal
import sys
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from cocoset.errors import UserError

BUILD_FILE = "build.pickle"

_PR_SET_PDEATHSIG = 1
_NO_USE_RETRYING = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES)


def serve(connection: Connection, threads: int, scratch: Path) -> None:
    """Each reply is a result, and then None, an error that ends the job, or why this try failed."""
    target = None
    while True:
        request = connection.recv_bytes()
        try:
            method, *arguments = pickle.loads(request)
            if target is None:
                target = pickle.loads((scratch / BUILD_FILE).read_bytes())(threads, scratch)
            connection.send((getattr(target, method)(*arguments), None))
        except Exception as error:
            final = isinstance(error, UserError) or getattr(error, "errno", None) in _NO_USE_RETRYING
            connection.send((None, error if final else traceback.format_exc()))


def end_with(parent: int, last_signal: int) -> None:
    """Get this signal when the parent ends."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, last_signal)
    if os.getppid() != parent:
        sys.exit(1)


def _depend_on(parent: int) -> None:
    """Die with it, even in the middle of a render, and before it when memory runs out."""
    end_with(parent, signal.SIGKILL)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


if __name__ == "__main__":
    _depend_on(int(sys.argv[1]))
    serve(Connection(int(sys.argv[2])), int(sys.argv[3]), Path(sys.argv[4]))
