"""The failures that need no traceback, and how commands report them."""

import sys
from collections.abc import Callable


class UserError(Exception):
    """Bad input. The message names the file, or the key and its value, and the remedy."""


class JobError(Exception):
    """The input was fine, and some of the work failed all the same."""


class ChildFailed(Exception):
    """A subprocess has said what went wrong, and left this status: negative if a signal killed it."""

    def __init__(self, status: int) -> None:
        super().__init__(f"the subprocess ended with status {status}")
        self.status = status


def exit_status(command: Callable[[], object]) -> int:
    """Run a command, and turn the failures that need no traceback into a message and a status."""
    try:
        command()
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except ChildFailed as error:
        if error.status < 0:
            print(
                f"error: killed by signal {-error.status}; the machine may be out of memory.", file=sys.stderr
            )
        return max(error.status, 1)
    except (JobError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    return 0
