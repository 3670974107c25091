"""Filling a template, and writing it without replacing anyone's file."""

import base64
import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from cocoset.errors import UserError
from cocoset.files import check_writable, write_bytes

REPORT = "report.html"

_WEB = Path(__file__).with_name("web")
_SHARED_SCRIPTS = ("dom.js", "plots.js", "gallery.js")
_OPENING = b'<!doctype html>\n<html lang="en" data-generator="cluttergen report">'
"""As in base.html."""


def check_replaceable(path: Path) -> None:
    if (path.exists() or path.is_symlink()) and not _is_ours(path):
        raise UserError(f"{path} is not a report that cluttergen wrote. Move it, or name another with --out.")
    check_writable(path.parent)


def write_page(path: Path, kind: str, context: Mapping[str, Any]) -> None:
    """`kind` names a template and its script, which gets the context's `data`."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_WEB),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["thousands"] = "{:,}".format
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    script = "\n".join((_WEB / name).read_text("utf-8") for name in (*_SHARED_SCRIPTS, f"{kind}.js"))
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = environment.get_template(f"{kind}.html").render(context, script=script, script_hash=script_hash)
    check_replaceable(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    # A file's name need not be valid Unicode.
    write_bytes(path, page.encode(errors="replace"))


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_OPENING)) == _OPENING
