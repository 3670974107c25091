import argparse

HELP = "score a trained run on a labelled dataset"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run_folder", metavar="RUN")
    parser.add_argument("dataset", metavar="DATASET", help="a folder, or a COCO JSON file")
    parser.add_argument("--json", metavar="FILE", help="also write the scores here")


def run(args: argparse.Namespace) -> None:
    from cluttergen.training import run_in_train_env

    request = {"run": args.run_folder, "dataset": args.dataset, "json": args.json}
    run_in_train_env("evaluate", request)
