"""Progress bars with the time left."""

import sys
from typing import NoReturn

from tqdm import tqdm

_TIMED_ONLY = "{desc}: {percentage:3.0f}%|{bar}| [{elapsed}<{remaining}{postfix}]"


def progress_bar(
    title: str,
    total: int,
    initial: int = 0,
    leave: bool = True,
    timed_only: bool = False,
    hidden: bool = False,
) -> "tqdm[NoReturn]":
    """It counts images, unless `timed_only`. A log file gets a line only now and then."""
    interval = 0.2 if sys.stderr.isatty() else 30
    return tqdm(
        desc=title,
        total=total,
        initial=initial,
        leave=leave,
        disable=hidden,
        miniters=0,
        unit="image",
        smoothing=0,
        mininterval=interval,
        maxinterval=interval,
        delay=0 if leave else 3,
        bar_format=_TIMED_ONLY if timed_only else None,
    )
