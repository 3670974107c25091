"""./run bench [NAME]... [--json FILE]"""

import argparse
import importlib
from pathlib import Path
from typing import Any

from cocoset.files import make_writable_folder, write_json

NAMES = ("generate", "commands", "train", "distortions")


def main() -> None:
    parser = argparse.ArgumentParser("./run bench", description="Run these on an otherwise idle machine.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)} (default: all)")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    args = parser.parse_args()
    if unknown := set(args.names) - set(NAMES):
        parser.error(f"there is no benchmark named {unknown.pop()}")
    if args.json:
        make_writable_folder(args.json.parent)
    figures: dict[str, Any] = {}
    for name in args.names or NAMES:
        figures |= importlib.import_module(f"benchmarks.{name}").run()
    if args.json:
        write_json(args.json, figures, indent=2)


if __name__ == "__main__":
    main()
