import argparse
import importlib
from pathlib import Path

HELP = "write a dataset as YOLO, BOP, or COCO with polygons"

FORMATS = {
    "yolo": "cocoset.exports.yolo",
    "coco": "cocoset.exports.coco",
    "bop": "blender_gen.bop.export",
}
"""Each module has a function `write`, which takes an `Export`."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("dataset", type=Path, metavar="DATASET", help="a folder, a COCO JSON file or a YOLO data.yaml")
    add("--format", type=str.lower, choices=FORMATS, required=True)
    add("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    add("--boxes", action="store_true", help="write boxes and no masks (yolo and coco)")


def run(args: argparse.Namespace) -> None:
    from cocoset.exports.job import export_dataset

    export_dataset(args.dataset, args.out, importlib.import_module(FORMATS[args.format]).write, args.boxes)
