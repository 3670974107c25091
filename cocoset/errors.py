"""The failures that need no traceback, and how commands report them."""

import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path

ERROR_FILE = "CLUTTERGEN_ERROR_FILE"
"""The variable by which the Python API asks a command, and its subprocesses, for their messages."""


class Error(Exception):
    """Any failure of cluttergen's."""


class UserError(Error):
    """Bad input. The message names the file, or the key and its value, and the remedy."""


class JobError(Error):
    """The input was fine, and some of the work failed all the same."""


class ChildFailed(Exception):
    """A subprocess has said what went wrong, and left this status: negative if a signal killed it."""

    def __init__(self, status: int) -> None:
        killed = f"killed by signal {-status}; the machine may be out of memory."
        super().__init__(killed if status < 0 else f"a subprocess ended with status {status}.")
        self.status = status


def exit_status(command: Callable[[], object]) -> int:
    """Run a command, and turn the failures that need no traceback into a message and a status."""
    try:
        command()
    except UserError as error:
        _report(error)
        return 2
    except ChildFailed as error:
        if error.status < 0:
            _report(error)
        return max(error.status, 1)
    except (JobError, OSError) as error:
        _report(error)
        return 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    except Exception:
        if ERROR_FILE not in os.environ:
            raise
        _report(traceback.format_exc())
        return 1
    return 0


def _report(message: object) -> None:
    if file := os.environ.get(ERROR_FILE):
        with Path(file).open("ab") as messages:
            messages.write(os.fsencode(f"{message}\n"))
    else:
        print(f"error: {message}", file=sys.stderr)
