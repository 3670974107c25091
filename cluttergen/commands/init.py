import argparse
import shlex
from pathlib import Path

HELP = "write a generate config for your models"

_SCHEMA = "generate.schema.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("models", type=Path, nargs="+", metavar="MODELS", help="model files or folders")
    add("--out", type=Path, default=Path("cluttergen.yaml"), metavar="FILE", help="default: cluttergen.yaml")
    add("--preset", default="tabletop", help="the scene: tabletop (the default), bin or expo")


def run(args: argparse.Namespace) -> None:
    from blender_gen.starter import write_starter
    from cluttergen.schemas import write_schema

    write_starter(args.models, args.out, args.preset, _SCHEMA)
    write_schema("generate", args.out.with_name(_SCHEMA))
    config = shlex.quote(str(args.out))
    print(
        f"Wrote {args.out}. If a size above is wrong, correct `units` there. Next:\n"
        f"  cluttergen check {config} --out out/models\n"
        f"  cluttergen generate {config} --out out/data --preview\n"
        f"  cluttergen generate {config} --out out/data"
    )
