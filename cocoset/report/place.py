"""Where a page goes, without replacing anyone's file."""

from pathlib import Path

from cocoset.errors import UserError
from cocoset.files import check_writable

_REPORT = "report.html"
_OPENING = b'<!doctype html>\n<html lang="en" data-generator="cluttergen report">'
"""As in base.html."""


def page_path(source: Path, out: Path | None) -> Path:
    if out:
        return out / _REPORT if out.is_dir() else out
    return (source if source.is_dir() else source.parent) / _REPORT


def check_replaceable(path: Path) -> None:
    if (path.exists() or path.is_symlink()) and not _is_ours(path):
        raise UserError(f"{path} is not a report that cluttergen wrote. Move it, or name another with --out.")
    check_writable(path.parent)


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_OPENING)) == _OPENING
