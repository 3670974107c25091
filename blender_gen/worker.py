"""A render process: it builds one Studio, then calls its methods as the pool asks."""

import ctypes
import signal
import sys
import traceback
from multiprocessing.connection import Connection

from blender_gen.wheel import import_blenderproc
from cocoset.errors import UserError

_PR_SET_PDEATHSIG = 1


def serve(connection: Connection, scratch: str) -> None:
    studio, setup = None, connection.recv()
    while True:
        method, *arguments = connection.recv()
        try:
            if studio is None:
                import_blenderproc(["blender", "--background", "--", "worker", scratch])
                from blender_gen.blender.studio import Studio

                studio = Studio(*setup)
            connection.send((getattr(studio, method)(*arguments), None))
        except (UserError, OSError) as error:
            connection.send((None, error))
        except Exception:
            connection.send((None, traceback.format_exc()))


if __name__ == "__main__":
    # Die with the main process, even in the middle of a render.
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    serve(Connection(int(sys.argv[1])), sys.argv[2])
