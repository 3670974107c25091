import argparse
import importlib
from pathlib import Path

from cocoset.errors import UserError
from cocoset.run_folder import MANIFEST

HELP = "write a dataset as YOLO, BOP or COCO with polygons, or a trained model as TorchScript or ONNX"

FORMATS = {
    "yolo": "cocoset.exports.yolo",
    "coco": "cocoset.exports.coco",
    "bop": "blender_gen.bop.export",
}
"""Each module has a function `write`, which takes an `Export`."""
MODEL_FORMATS = ("torchscript", "onnx")
"""Each is a module of `train.exports`."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", type=Path, metavar="DATASET|RUN", help="a folder, a COCO JSON file or a YOLO data.yaml")
    add("--format", type=str.lower, choices=[*FORMATS, *MODEL_FORMATS], required=True)
    add("--out", type=Path, required=True, metavar="DIR", help="for a dataset, a new or empty folder")
    add("--boxes", action="store_true", help="write boxes and no masks (yolo and coco)")
    add("--min-score", type=float, metavar="F", help="the lowest that a model reports (default: as predict)")


def run(args: argparse.Namespace) -> None:
    (_export_model if args.format in MODEL_FORMATS else _export_dataset)(args)


def _export_model(args: argparse.Namespace) -> None:
    from cluttergen.training import run_in_train_env

    if args.boxes:
        raise UserError("--boxes is for datasets. An exported model always gives both boxes and masks.")
    options = {key: getattr(args, key) for key in ("format", "out", "min_score")}
    run_in_train_env("export", {"run": args.source, **options})


def _export_dataset(args: argparse.Namespace) -> None:
    from cocoset.exports.job import export_dataset

    choices = f"--format {' or '.join(MODEL_FORMATS)}"
    if (args.source / MANIFEST).is_file():
        raise UserError(f"{args.source} is a run, and {args.format} is for datasets. Use {choices}.")
    if args.min_score is not None:
        raise UserError(f"--min-score is for a run, with {choices}. Leave it out for a dataset.")
    export_dataset(args.source, args.out, importlib.import_module(FORMATS[args.format]).write, args.boxes)
