"""The command line."""

import argparse
import importlib
import os
import pkgutil
import signal
import sys
from typing import NoReturn

from cluttergen import commands
from cluttergen.packages import package_folder, python_path_with
from cocoset.errors import UserError, exit_status


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}. See `{self.prog} --help`.")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser("cluttergen", description="From 3D models to a detector scored on real photos.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for _, name, _ in pkgutil.iter_modules(commands.__path__):
        command = importlib.import_module(f"cluttergen.commands.{name}")
        subparser = subparsers.add_parser(name, help=command.HELP, description=command.HELP)
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    return parser


def run_command(*words: object) -> None:
    args = build_parser().parse_args([str(word) for word in words])
    args.run(args)


def main() -> None:
    # A scheduler's SIGTERM gets the same clean stop as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with package_folder() as packages:
        # `python -m` and PYTHONPATH can put a user's distort.py or assets/ ahead of ours, in workers too.
        sys.path.insert(0, str(packages))
        os.environ["PYTHONPATH"] = python_path_with(packages)
        sys.exit(exit_status(lambda: run_command(*sys.argv[1:])))
