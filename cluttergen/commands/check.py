import argparse
from pathlib import Path

HELP = "check a model file, a folder of them, or a generate config"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", type=Path, metavar="PATH")
    add("--out", type=Path, default=Path(), metavar="DIR", help="for turntable pictures (default: here)")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="a generate key, as in targets.up=y")


def run(args: argparse.Namespace) -> None:
    from blender_gen.check import check
    from cocoset.settings import parse_assignments

    check(args.path, args.out, parse_assignments(args.set))
