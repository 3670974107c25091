import argparse
from functools import partial

from blender_gen import arguments
from cocoset.workers.options import WorkerOptions

HELP = "render a labelled dataset from 3D models"

add_arguments = arguments.add_arguments


def run(args: argparse.Namespace) -> None:
    from blender_gen import job
    from blender_gen.pool import open_pool

    open_runner = partial(open_pool, options=WorkerOptions.from_arguments(args), device=args.device)
    job.generate(arguments.config_from(args), args.out, open_runner, args.shard)
