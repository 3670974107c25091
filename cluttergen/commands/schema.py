import argparse

from cluttergen.schemas import COMMANDS, schema_text

HELP = "print the JSON Schema of a command's config, for an editor's completion"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("of", choices=COMMANDS, metavar="|".join(COMMANDS))


def run(args: argparse.Namespace) -> None:
    print(schema_text(args.of), end="")
