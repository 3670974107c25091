import argparse
from pathlib import Path

HELP = "check a dataset, a model file, a folder of models, or a generate config"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", type=Path, metavar="PATH")
    add("--out", type=Path, default=Path(), metavar="DIR", help="for turntable pictures (default: here)")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="a generate key, as in targets.up=y")


def run(args: argparse.Namespace) -> None:
    if _is_dataset(args.path):
        from cocoset.check import check_dataset

        check_dataset(args.path)
    else:
        from blender_gen.check import check
        from cocoset.settings import parse_assignments

        check(args.path, args.out, parse_assignments(args.set))


def _is_dataset(path: Path) -> bool:
    from assets.finding import MODEL_SUFFIXES
    from cocoset.errors import UserError
    from cocoset.files import files_under
    from cocoset.formats.locate import locate
    from cocoset.store import ANNOTATIONS, MANIFEST

    if path.suffix.lower() == ".json" or (path / MANIFEST).exists() or (path / ANNOTATIONS).exists():
        return True
    if path.is_dir() and files_under(path, MODEL_SUFFIXES):
        return False
    try:
        # Any other file counts as COCO there, and here as a model or a config.
        return locate(path) != [path]
    except UserError:
        return False
