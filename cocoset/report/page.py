"""Filling a template."""

import base64
import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from cocoset.files import write_bytes
from cocoset.report.place import check_replaceable

_WEB = Path(__file__).with_name("web")
_SHARED_SCRIPTS = ("dom.js", "plots.js", "gallery.js")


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
