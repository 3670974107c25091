"""Follows a guide in the working folder, as its reader would, but at tiny sizes."""

import argparse
import runpy
from collections.abc import Callable
from pathlib import Path

from guides import stand_ins
from guides.pages import Command

from cluttergen.cli import build_parser, run_command
from cocoset.coco import read_dataset
from cocoset.settings import parse_assignments
from train.classes import all_classes, open_labelled
from train.config import Network
from train.experiments.config import cells, load_experiment

# What `./run` does besides cluttergen's commands.
PROGRAMS = ("test", "bench", "python", "train-python", "blenderproc", "dask", "pytest", "--help")


def _set(**keys: object) -> list[str]:
    return [f"--set={key.replace('__', '.')}={value}" for key, value in keys.items()]


_TINY = {
    "generate": [
        *("--images=2", "--size=64x48", "--val-share=0.5", "--workers=1", "--device=cpu"),
        *_set(distractors__count=1, targets__count=3, render__samples=1),
    ],
    "distort": ["--workers=1"],
    "train": [
        *_set(steps=2, batch=1, crop=64, picture_size=64, device="cpu"),
        *_set(network__kind=Network().kind, network__backbone=Network().backbone, network__regions=8),
    ],
}


class Reader:
    def __init__(self) -> None:
        self.ran: list[str] = []
        self._classes = ["red", "blue"]
        self._written: list[Path] = []

    def follow(self, command: Command) -> None:
        """Run it, unless it needs a cluster, a download or minutes."""
        name, *rest = command.words
        if name == "python" and Path(rest[0]).is_file():
            runpy.run_path(rest[0], run_name="__main__")
        elif name in (*PROGRAMS, "demo") or command.launched or any(map(_is_elsewhere, rest)):
            return
        elif name == "experiment":
            _check_experiment(build_parser().parse_args(command.words))
        else:
            self.run(command.words, lambda words: run_command(*words))

    def run(self, words: list[str], start: Callable[[list[str]], None]) -> None:
        args = build_parser().parse_args(words)
        self._furnish(words[0], args)
        end = words.index("--") if "--" in words else len(words)
        start([*words[:end], *_TINY.get(words[0], []), *words[end:]])
        self.ran.append(words[0])
        if (out := Path(getattr(args, "out", None) or "")) != Path():
            self._written.append(out.absolute())
        if words[0] == "generate" and (out / "train.json").exists():
            self._classes = all_classes([open_labelled(out / "train.json", {})])

    def _furnish(self, name: str, args: argparse.Namespace) -> None:
        renames = dict(reversed(pair.split("=")) for pair in getattr(args, "rename", []))
        classes = list(({each: each for each in self._classes} | renames).values())

        def dataset(path: Path) -> None:
            stand_ins.write_dataset(path, classes)

        def run(path: Path) -> None:
            self.run(["train", "--data=stand-in", f"--out={path}"], lambda words: run_command(*words))

        def checked(path: Path) -> None:
            (stand_ins.write_models if "model" in path.name or path.suffix == ".obj" else dataset)(path)

        writers = dict.fromkeys(("dataset", "datasets", "data", "real", "val"), dataset)
        writers |= {"models": stand_ins.write_models, "depth": stand_ins.write_depth, "path": checked}
        writers |= {"run_folder": run} | ({"images": stand_ins.write_photos} if name == "predict" else {})
        writers |= {"real": stand_ins.write_photos} if name == "report" else {}
        for key, write in writers.items():
            given = getattr(args, key, None) or []
            for path in map(Path, given if isinstance(given, list) else [given]):
                # What an earlier command should have written gets no stand-in.
                if not path.exists() and not any(map(path.absolute().is_relative_to, self._written)):
                    write(path)


def _is_elsewhere(word: str) -> bool:
    return word.startswith(("/", "~", "--scheduler", "--depth-model"))


def _check_experiment(args: argparse.Namespace) -> None:
    """Each of its runs would start an interpreter, so only their configs and datasets are read."""
    config = load_experiment(args.config, parse_assignments(args.set))
    trained_on = {path for cell in cells(config) for path in cell.data + cell.real}
    for path in filter(None, {*trained_on, config.val, *config.tests.values()}):
        assert read_dataset(path).samples
