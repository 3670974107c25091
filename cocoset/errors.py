"""The one exception that stands for a user's mistake, and how commands report it."""

import sys
from collections.abc import Callable


class UserError(Exception):
    """Bad input. The message names the file, or the key and its value, and the remedy."""


class JobError(Exception):
    """The input was fine, and some of the work failed all the same."""


def exit_status(command: Callable[[], object]) -> int:
    """Run a command, and turn the failures that need no traceback into a message and a status."""
    try:
        command()
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except (JobError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    return 0
