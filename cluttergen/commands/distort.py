import argparse
from pathlib import Path

from cocoset.workers.options import WorkerOptions, add_worker_arguments
from distort.registry import NAMES

HELP = "degrade a COCO dataset as cameras and weather would, keeping its labels"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("dataset", type=Path, metavar="DATASET", help="a folder or a COCO JSON file")
    add("--out", type=Path, required=True, metavar="DIR", help="the dataset to write or resume")
    add("--only", metavar="NAME", help=f"give every image this one: {', '.join(NAMES)}")
    add("--severity", type=int, metavar="1..5", help="default: drawn from the paper's ranges")
    add("--depth", metavar="DIR", help="TIFF, NPY or PNG depth files with the images' stems")
    add("--depth-units-per-metre", type=float, metavar="N", help="their scale: 1000 for millimetres")
    add("--inverse-depth", action="store_true", help="they hold relative inverse depth: larger is nearer")
    add("--depth-model", metavar="ID|DIR", help="estimate missing depth with this Hugging Face model")
    add("--scene", metavar="KIND", help="indoor (no weather), outdoor or unknown; default: each image's own")
    add("--plugin", action="append", metavar="FILE", help="a .py file that adds distortions; repeatable")
    add("--seed", type=int, metavar="N", help="default: 0")
    add_worker_arguments(parser)
    add("--config", metavar="CONFIG|PRESET", help="a YAML file, or default, paper or physical")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="any config key, as in ratios.fog=10")


def run(args: argparse.Namespace) -> None:
    from cluttergen.training import run_in_train_env
    from cocoset.settings import load_settings, parse_assignments
    from distort.datasets.job import JobConfig, distort_dataset

    flags = {key: getattr(args, key) for key in ("only", "severity", "scene", "seed")} | {
        "plugins": args.plugin,
        "depth.folder": args.depth,
        "depth.units_per_metre": args.depth_units_per_metre,
        "depth.inverse": args.inverse_depth or None,
        "depth.model": args.depth_model,
    }
    config = load_settings(JobConfig, "distort", args.config, "default", parse_assignments(args.set, **flags))

    def estimate(model: str, listing: Path) -> None:
        run_in_train_env("depth", {"model": model, "listing": str(listing)})

    distort_dataset(args.dataset, args.out, config, estimate, WorkerOptions.from_arguments(args))
