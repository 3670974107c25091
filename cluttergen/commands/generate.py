import argparse

from blender_gen import arguments

HELP = "render a labelled dataset from 3D models"

add_arguments = arguments.add_arguments


def run(args: argparse.Namespace) -> None:
    from blender_gen import job
    from blender_gen.pool import Pool

    job.generate(
        arguments.config_from(args),
        args.out,
        lambda config, found: Pool(config, found, config.images, args.workers),
    )
