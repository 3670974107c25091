import argparse
from dataclasses import replace
from functools import partial

from blender_gen import arguments
from cocoset.workers.options import WorkerOptions

HELP = "render a labelled dataset from 3D models"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_arguments(parser)
    add = parser.add_mutually_exclusive_group().add_argument
    add("--preview", action="store_true", help="only write DIR.preview.jpg, and estimate time and disk space")
    add("--blend", type=int, metavar="N", help="only write the scene of image N, as DIR.N.blend")


def run(args: argparse.Namespace) -> None:
    from blender_gen import job
    from blender_gen.pool import open_pool

    workers, config = WorkerOptions.from_arguments(args), arguments.config_from(args)
    if args.preview:
        from blender_gen.preview import preview

        preview(config, args.out, workers, args.device, args.shard)
    elif args.blend is not None:
        from blender_gen.blend import save_blend

        # The file is to open on any machine, so it names no GPU.
        save_blend(config, args.out, args.blend, partial(open_pool, options=replace(workers, scheduler=None)))
    else:
        job.generate(config, args.out, partial(open_pool, options=workers, device=args.device), args.shard)
