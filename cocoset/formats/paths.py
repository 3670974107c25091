"""Files by the names that other machines gave them."""

import os
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from cocoset.errors import UserError

_SPLITS = {"train": "train", "val": "val", "valid": "val", "validation": "val", "test": "test"}


def split_named(word: str) -> str | None:
    """`train`, `val` or `test`, however a tool spells it."""
    return _SPLITS.get(word.lower())


def folded(name: str) -> str:
    """The same for names that Windows or macOS would take for one."""
    return unicodedata.normalize("NFC", name).casefold()


def visible_entries(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*"))


def text_lines(path: Path) -> list[str]:
    try:
        return path.read_text("utf-8-sig").split("\n")
    except (OSError, UnicodeError) as error:
        raise UserError(f"{path} cannot be read as UTF-8 text: {error}. Save it as UTF-8.") from None


class Finder:
    """Takes either kind of slash, and any letter case. It lists each folder at most once."""

    def __init__(self) -> None:
        self._listings: dict[Path, dict[str, list[Path]]] = {}

    def at(self, folder: Path, name: str) -> Path | None:
        path = folder / name.replace("\\", "/")
        # Unlike Path.exists, this takes a name that is too long for a missing one.
        if os.path.exists(path):  # noqa: PTH110
            return path
        parent = self.at(path.parent, "") if path.parent != path else None
        if parent and parent not in self._listings:
            listing = self._listings[parent] = {}
            for entry in visible_entries(parent):
                listing.setdefault(folded(entry.name), []).append(entry)
        matches = self._listings[parent].get(folded(path.name), []) if parent else []
        return matches[0] if len(matches) == 1 else None

    def ending(self, folders: Sequence[Path], name: str) -> Path | None:
        """The longest end of `name` that lies in one of the folders, for a path from before a move."""
        parts = name.replace("\\", "/").rstrip("/").split("/")
        ends = ("/".join(parts[start:]) for start in range(len(parts)))
        return next(filter(None, (self.at(folder, end) for end in ends for folder in folders)), None)
