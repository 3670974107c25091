"""The commands as functions. Each keyword is the option of that name, and `settings` is `--set`."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cluttergen.child import run_child
from cluttergen.results import Dataset, Detection, Prediction, Run, Scores
from cocoset.files import read_json
from cocoset.report.place import page_path
from cocoset.run_folder import VAL_SCORES
from cocoset.store import ANNOTATIONS, TRAIN, VAL

AnyPath = str | os.PathLike[str]
Paths = AnyPath | Iterable[AnyPath]
Settings = Mapping[str, Any]
"""Config keys, dotted or nested."""
Renames = Mapping[str, str | None]
"""From a dataset's name for a class to the model's. None makes its objects background."""


def generate(
    config: AnyPath | None = None,
    *,
    out: AnyPath,
    models: Paths = (),
    images: int | None = None,
    size: tuple[int, int] | str | None = None,
    seed: int | None = None,
    val_share: float | None = None,
    distort: bool = True,
    plugins: Paths = (),
    quality: str | None = None,
    device: str | None = None,
    shard: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    settings: Settings | None = None,
) -> Dataset:
    """Render a labelled dataset. `config` is a YAML file or a preset, and `size` is width by height."""
    options = _options(
        out=out,
        models=_listed(models),
        images=images,
        size="x".join(map(str, size)) if isinstance(size, tuple | list) else size,
        seed=seed,
        val_share=val_share,
        no_distort=not distort,
        plugin=_listed(plugins),
        quality=quality,
        device=device,
        shard=shard,
        workers=workers,
        scheduler=scheduler,
        timeout=timeout,
        set=_assignments(settings),
    )
    _run("generate", options, config)
    return _dataset(out)


def distort(
    dataset: AnyPath,
    *,
    out: AnyPath,
    only: str | None = None,
    severity: int | None = None,
    depth: AnyPath | None = None,
    depth_units_per_metre: float | None = None,
    inverse_depth: bool = False,
    depth_model: AnyPath | None = None,
    scene: str | None = None,
    plugins: Paths = (),
    seed: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    config: AnyPath | None = None,
    settings: Settings | None = None,
) -> Dataset:
    """Degrade a dataset's pictures, keeping its labels. For arrays, see `cluttergen.distortions`."""
    options = _options(
        out=out,
        only=only,
        severity=severity,
        depth=depth,
        depth_units_per_metre=depth_units_per_metre,
        inverse_depth=inverse_depth,
        depth_model=depth_model,
        scene=scene,
        plugin=_listed(plugins),
        seed=seed,
        workers=workers,
        scheduler=scheduler,
        timeout=timeout,
        config=config,
        set=_assignments(settings),
    )
    _run("distort", options, dataset)
    return _dataset(out)


def train(
    config: AnyPath | None = None,
    *,
    out: AnyPath,
    data: Paths = (),
    real: Paths = (),
    val: AnyPath | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    rename: Renames | None = None,
    settings: Settings | None = None,
) -> Run:
    """Train Mask R-CNN on renders (`data`), photos (`real`) or both. `config` is a YAML file or a preset."""
    options = _options(
        out=out,
        data=_listed(data),
        real=_listed(real),
        val=val,
        minutes=minutes,
        seed=seed,
        rename=_renames(rename),
        set=_assignments(settings),
    )
    _run("train", options, config)
    folder = Path(out).absolute()
    return Run(folder, read_json(folder / VAL_SCORES) if val else None)


def evaluate(
    run: AnyPath,
    dataset: AnyPath,
    *,
    rename: Renames | None = None,
    robustness: bool | str | Iterable[str] = False,
) -> Scores:
    """Score a run. `robustness` names distortions to score it under as well; True takes CD-COCO's."""
    names = [] if isinstance(robustness, bool) else _listed(robustness)
    with TemporaryDirectory(prefix="cluttergen-") as folder:
        file = Path(folder, "scores.json")
        options = _options(json=file, rename=_renames(rename), robustness=bool(robustness))
        _run("evaluate", [*options, *map(_word, names)], run, dataset)
        scores: Scores = read_json(file)
    return scores


def predict(
    run: AnyPath,
    images: Paths,
    *,
    out: AnyPath,
    min_score: float | None = None,
    every: int | None = None,
    coco: bool = False,
) -> list[Prediction]:
    """Find objects in pictures, videos or folders of them, and draw them into `out`."""
    _run("predict", _options(out=out, min_score=min_score, every=every, coco=coco), run, *_listed(images))
    folder = Path(out).absolute()
    return [
        Prediction(
            Path(entry["image"]).absolute(),
            folder / entry["overlay"],
            [Detection(e["class"], e["score"], e["bbox"], e["segmentation"]) for e in entry["objects"]],
            entry.get("frame"),
            entry.get("seconds"),
        )
        for entry in read_json(folder / "predictions.json")
    ]


def report(
    source: AnyPath,
    *,
    out: AnyPath | None = None,
    pictures: int | None = None,
    real: AnyPath | None = None,
    val: AnyPath | None = None,
    min_score: float | None = None,
    rename: Renames | None = None,
) -> Path:
    """Write one offline HTML page about a dataset or a run, and return its path."""
    options = _options(
        out=out, pictures=pictures, real=real, val=val, min_score=min_score, rename=_renames(rename)
    )
    _run("report", options, source)
    return page_path(Path(source), Path(out) if out else None).absolute()


def _run(command: str, options: list[str], *arguments: AnyPath | None) -> None:
    given = [_word(argument) for argument in arguments if argument is not None]
    # After `--`, a path may start with a dash.
    run_child([command, *options, *(["--", *given] if given else [])])


def _options(**values: object) -> list[str]:
    """None and False leave an option out, True is a bare flag, and a list repeats it."""
    return [
        f"--{name.replace('_', '-')}" + ("" if each is True else f"={_word(each)}")
        for name, value in values.items()
        for each in (value if isinstance(value, list) else [value])
        if each is not None and each is not False
    ]


def _word(value: object) -> str:
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def _listed(paths: Paths) -> list[AnyPath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def _assignments(settings: Settings | None) -> list[str]:
    def plain(value: Any) -> Any:
        return value.tolist() if hasattr(value, "tolist") else os.fspath(value)

    return [
        f"{key}={json.dumps(value, ensure_ascii=False, default=plain)}"
        for key, value in (settings or {}).items()
    ]


def _renames(renames: Renames | None) -> list[str]:
    return [f"{theirs}={ours or ''}" for theirs, ours in (renames or {}).items()]


def _dataset(out: AnyPath) -> Dataset:
    folder = Path(out).absolute()
    if (folder / VAL).exists():
        return Dataset(folder, folder / ANNOTATIONS, folder / TRAIN, folder / VAL)
    return Dataset(folder, folder / ANNOTATIONS, folder / ANNOTATIONS, None)
