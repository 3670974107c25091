"""The option --rename."""

import argparse
from collections.abc import Callable, Iterable

from cocoset.errors import UserError


def add_rename_argument(add: Callable[..., argparse.Action]) -> None:
    meaning = "take a dataset's class for another; with nothing after the =, for background"
    add("--rename", action="append", default=[], metavar="THEIRS=OURS", help=meaning)


def parse_renames(pairs: Iterable[str]) -> dict[str, str | None]:
    renames = {}
    for pair in pairs:
        old, equals, new = pair.partition("=")
        if not equals:
            raise UserError(f"--rename {pair}: write THEIRS=OURS.")
        renames[old] = new.strip() or None
    return renames
