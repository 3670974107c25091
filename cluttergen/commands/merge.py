import argparse
from pathlib import Path

HELP = "join the shards of one run, or different datasets, into one dataset"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("datasets", type=Path, nargs="+", metavar="DATASET", help="folders or COCO JSON files")
    add("--out", type=Path, required=True, metavar="DIR", help="the dataset to write or resume")


def run(args: argparse.Namespace) -> None:
    from cocoset.merge import merge_datasets

    merge_datasets(args.datasets, args.out)
