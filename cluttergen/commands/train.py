import argparse

from cluttergen.renames import add_rename_argument, parse_renames
from cluttergen.training import run_in_train_env
from cocoset.errors import UserError

HELP = "train Mask R-CNN"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("config", nargs="?", metavar="CONFIG|PRESET", help="a YAML file, or cpu (the default), gpu or paper")
    add("--data", nargs="+", action="extend", default=[], metavar="DATASET", help="renders to train on")
    add("--real", nargs="+", action="extend", default=[], metavar="DATASET", help="real photos to mix in")
    add("--val", metavar="DATASET", help="score the result on this")
    add("--out", required=True, metavar="RUN", help="the run to write or resume")
    add("--minutes", type=float, metavar="N", help="how long to train")
    add("--seed", type=int, metavar="N", help="default: 0")
    add_rename_argument(add)
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="any config key, as in batch=4")


def run(args: argparse.Namespace) -> None:
    from cocoset.settings import parse_assignments

    if not args.data and not args.real:
        raise UserError("Name what to train on with --data, --real or both.")
    request = {key: getattr(args, key) for key in ("config", "data", "real", "val", "out")}
    renames = parse_renames(args.rename) or None
    overrides = parse_assignments(args.set, minutes=args.minutes, seed=args.seed, rename=renames)
    run_in_train_env("train", {**request, "overrides": overrides})
