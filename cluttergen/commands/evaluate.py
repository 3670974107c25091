import argparse

from cluttergen.renames import add_rename_argument, parse_renames
from cluttergen.training import run_in_train_env

HELP = "score a trained run on a labelled dataset"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run_folder", metavar="RUN")
    parser.add_argument("dataset", metavar="DATASET", help="a folder, a COCO JSON file or a YOLO data.yaml")
    parser.add_argument("--json", metavar="FILE", help="also write the scores here")
    add_rename_argument(parser.add_argument)
    parser.add_argument(
        "--robustness",
        nargs="*",
        metavar="NAME",
        help="also score under these distortions (default: CD-COCO's)",
    )


def run(args: argparse.Namespace) -> None:
    request = {"run": args.run_folder, "dataset": args.dataset, "json": args.json}
    request |= {"rename": parse_renames(args.rename), "robustness": args.robustness}
    run_in_train_env("evaluate", request)
