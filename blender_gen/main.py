import blenderproc as bproc  # isort: skip

# `generate` as a BlenderProc script: blenderproc run blender_gen/main.py --out DIR
# BlenderProc wants its import on the first line, which is why this is no docstring.

import argparse
import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from blenderproc.python.utility.Utility import Utility, stdout_redirected

# Those that neither Blender nor BlenderProc brings.
_PACKAGES = [
    "dracopy==2.2.0",
    "openexr==3.5.5",
    "pycocotools==2.0.11",
    "pydantic==2.14.4",
    "stringzilla==5.3.2",
    "tqdm==4.70.2",
]


class InProcess:
    """Does the tasks in this Blender, whose Cycles then uses every core."""

    def __init__(self, studio: Any) -> None:
        self._studio = studio

    def run(
        self, tasks: Iterable[Any], default_limit: int | None = None
    ) -> Generator[tuple[Any, Any], None, None]:
        for task in tasks:
            with stdout_redirected():
                result = getattr(self._studio, task[0])(*task[1:])
            yield task, result


@contextmanager
def open_runner(config: Any, catalogue: Any, tasks: int, device: str) -> Iterator[InProcess]:
    from blender_gen.blender.studio import Studio

    yield InProcess(Studio(config, catalogue, 0, Path(Utility.get_temporary_directory()), device))


def main() -> int:
    sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
    bproc.SetupUtility.setup_pip(_PACKAGES)
    from blender_gen import arguments, job
    from cocoset.errors import exit_status

    parser = argparse.ArgumentParser(prog="blenderproc run blender_gen/main.py")
    arguments.add_arguments(parser)
    parser.add_argument("--preview", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.scheduler or args.preview:
        parser.error("this script has no workers. For --scheduler or --preview, use ./run generate")
    in_process = partial(open_runner, device=args.device)
    return exit_status(lambda: job.generate(arguments.config_from(args), args.out, in_process, args.shard))


if __name__ == "__main__":
    sys.exit(main())
