"""The options of `generate`, shared by the command line and the BlenderProc script."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from blender_gen.devices import DEVICES
from cocoset.workers.options import add_worker_arguments

if TYPE_CHECKING:
    from blender_gen.config import GenerateConfig


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "config",
        nargs="?",
        metavar="CONFIG|PRESET",
        help="a YAML file, or expo (the default), tabletop or bin",
    )
    add("--out", type=Path, required=True, metavar="DIR", help="the dataset to write, resume or extend")
    add(
        "--models",
        nargs="+",
        action="extend",
        metavar="PATH",
        help="model files or folders (default: markers)",
    )
    add("--images", type=int, metavar="N")
    add("--size", metavar="WxH")
    add("--seed", type=int, metavar="N", help="default: 0")
    add("--val-share", type=float, metavar="F", help="also write train.json, and val.json with this share")
    add("--no-distort", action="store_true", help="leave the pictures as rendered")
    add("--plugin", action="append", metavar="FILE", help="a .py file of your own additions; repeatable")
    add("--quality", metavar="TIER", help="draft, standard (the default) or high")
    add("--device", type=str.lower, choices=DEVICES, default="auto", help="default: a GPU if one works")
    add("--shard", metavar="I/N", help="render only shard I of N, for `merge` to join")
    add_worker_arguments(parser)
    add(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="any config key, as in render.samples=8",
    )


def config_from(args: argparse.Namespace) -> "GenerateConfig":
    from blender_gen.config import load_config
    from cocoset.settings import parse_assignments

    flags = {key: getattr(args, key) for key in ("models", "images", "size", "seed", "val_share")}
    flags["distort"] = False if args.no_distort else None
    flags["render.quality"], flags["plugins"] = args.quality, args.plugin
    return load_config(args.config, parse_assignments(args.set, **flags))
