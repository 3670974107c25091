import argparse

from cocoset.errors import UserError

HELP = "find objects in pictures, and draw them"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run_folder", metavar="RUN")
    parser.add_argument("images", nargs="+", metavar="IMAGES", help="pictures, or folders of them")
    parser.add_argument("--out", required=True, metavar="DIR", help="for the overlays and predictions.json")
    parser.add_argument(
        "--min-score", type=float, default=0.5, metavar="F", help="from 0 to 1 (default: 0.5)"
    )


def run(args: argparse.Namespace) -> None:
    from cluttergen.training import run_in_train_env

    if not 0 <= args.min_score <= 1:
        raise UserError(f"--min-score {args.min_score}: use a number from 0 to 1.")
    request = {"run": args.run_folder, "images": args.images, "out": args.out, "min_score": args.min_score}
    run_in_train_env("predict", request)
