"""Where the command line's requests arrive: python -P -m train < JSON"""

import json
import signal
import sys
import time
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cocoset.errors import UserError, exit_status
from cocoset.workers.limits import usable_cores

if TYPE_CHECKING:
    from train.config import TrainConfig
    from train.fit import Job

Request = dict[str, Any]

_STARTED = time.monotonic()


def _path(request: Request, key: str) -> Path | None:
    return Path(request[key]) if request[key] else None


def _job(request: Request, config: "TrainConfig") -> "Job":
    from train.fit import Job

    data, real = ([Path(each) for each in request[key]] for key in ("data", "real"))
    jobs = request.get("jobs", 1)
    cores = max(1, usable_cores() // jobs)
    return Job(config, data, real, _path(request, "val"), Path(request["out"]), _STARTED, cores, jobs)


def _train(request: Request) -> None:
    from train.config import load_config

    config = load_config(request["config"], request["overrides"])
    from train.fit import fit

    fit(_job(request, config))


def _experiment(request: Request) -> None:
    from train.experiments.config import load_experiment
    from train.experiments.job import run_experiment

    config = load_experiment(request["config"], request["overrides"])
    run_experiment(config, Path(request["out"]), request["jobs"])


def _trial(request: Request) -> None:
    from cocoset.settings import validate
    from train.config import TrainConfig
    from train.experiments.trial import run_trial

    job = _job(request, validate(TrainConfig, request["config"], "experiment"))
    run_trial(job, {name: Path(path) for name, path in request["tests"].items()})


def _evaluate(request: Request) -> None:
    from train.scoring.evaluate import evaluate

    run, dataset = Path(request["run"]), Path(request["dataset"])
    evaluate(run, dataset, _path(request, "json"), request["rename"], request["robustness"])


def _predict(request: Request) -> None:
    from train.predict.job import predict

    images = [Path(each) for each in request["images"]]
    options = {key: request[key] for key in ("min_score", "every", "coco")}
    predict(Path(request["run"]), images, Path(request["out"]), **options)


def _export(request: Request) -> None:
    from train.exports.job import export_model

    export_model(Path(request["run"]), request["format"], Path(request["out"]), request["min_score"])


def _review(request: Request) -> None:
    from train.scoring.review import review

    run, dataset = Path(request["run"]), Path(request["dataset"])
    findings = review(run, dataset, request["rename"], request["min_score"], request["most"])
    Path(request["findings"]).write_text(json.dumps(findings.model_dump(), default=str))


def _depth(request: Request) -> None:
    from train.depth import estimate

    estimate(request["model"], Path(request["listing"]))


def serve(request: Request) -> None:
    """Each imports what it needs, so that a mistake in a config shows before torch has loaded."""
    handlers = (_train, _experiment, _trial, _evaluate, _predict, _export, _review, _depth)
    try:
        {each.__name__[1:]: each for each in handlers}[request["command"]](request)
    except ModuleNotFoundError as error:
        raise UserError(
            f"This needs the module {error.name}, which {sys.executable} lacks. Install it there, or set "
            "CLUTTERGEN_TRAIN_PYTHON to a Python that has it (see docs/gpus.md)."
        ) from None


if __name__ == "__main__":
    # detectron2 uses much that torch has deprecated, and users can do nothing about it.
    warnings.filterwarnings("ignore", module="torch|detectron2|timm|fvcore|pycocotools")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(exit_status(lambda: serve(json.load(sys.stdin))))
