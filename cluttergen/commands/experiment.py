import argparse

from cocoset.errors import UserError

HELP = "train a grid of runs, score each on the same test sets, and plot the results"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("config", metavar="CONFIG|PRESET", help="a YAML file, or sources, sizes or mixtures")
    add("--out", required=True, metavar="DIR", help="the experiment to write or resume")
    add("--jobs", type=int, default=1, metavar="N", help="runs at a time, to fill a GPU (default: 1)")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="any config key, as in repeats=2")


def run(args: argparse.Namespace) -> None:
    from cluttergen.training import run_in_train_env
    from cocoset.settings import parse_assignments

    if not 1 <= args.jobs <= 256:
        raise UserError(f"--jobs {args.jobs}: use a number from 1 to 256.")
    request = {"config": args.config, "out": args.out, "jobs": args.jobs}
    run_in_train_env("experiment", {**request, "overrides": parse_assignments(args.set)})
