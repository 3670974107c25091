"""The code blocks of the README and the docs, and the commands in them."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, takewhile
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).parents[2]
PAGES = {path.stem: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}

_BLOCK = re.compile(r"(?:`([\w./-]+\.(?:py|yaml))`:\s*)?^ *```(\w+)\n(.*?)^ *```", re.M | re.S)
_OURS = ("./run", "cluttergen")


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    file_name: str | None
    """Where the reader saves it, if the text before it ends as in "Save this as `mine.py`:"."""


@dataclass(frozen=True)
class Command:
    words: list[str]
    """Those after `./run` or `cluttergen`."""
    launched: bool
    """Whether another program starts it, such as sbatch or torchrun."""


def blocks(page: str) -> list[Block]:
    found = _BLOCK.findall(PAGES[page].read_text("utf-8"))
    return [Block(kind, dedent(text), name if name and kind != "sh" else None) for name, kind, text in found]


def commands(script: str, launched: bool = False) -> Iterator[Command]:
    """Shell variables count as 1."""
    for line in re.sub(r"\$\{?\w+\}?", "1", script.replace("\\\n", " ")).splitlines():
        for is_separator, group in groupby(
            shlex.split(line, comments=True), ("&&", "&", "|", ";").__contains__
        ):
            words = [] if is_separator else list(takewhile(lambda word: not word.startswith(">"), group))
            for place, word in enumerate(words):
                if word in _OURS:
                    yield Command(
                        words[place + 1 :], launched or not all("=" in each for each in words[:place])
                    )
                    break
                if word.startswith(tuple(f"{name} " for name in _OURS)):
                    yield from commands(word, launched=True)
