"""Where the command line's requests arrive: python -P -m train < JSON"""

import json
import signal
import sys
import time
import warnings
from pathlib import Path
from typing import Any

from cocoset.errors import exit_status


def serve(request: dict[str, Any]) -> None:
    started = time.monotonic()

    def optional_path(key: str) -> Path | None:
        return Path(request[key]) if request[key] else None

    def paths(key: str) -> list[Path]:
        return [Path(path) for path in request[key]]

    if request["command"] == "train":
        from train.config import load_config

        config = load_config(request["config"], request["overrides"])
        from train.fit import fit

        fit(config, paths("data"), paths("real"), optional_path("val"), Path(request["out"]), started)
    elif request["command"] == "evaluate":
        from train.evaluate import evaluate

        evaluate(Path(request["run"]), Path(request["dataset"]), optional_path("json"))
    elif request["command"] == "depth":
        from train.depth import estimate

        estimate(request["model"], Path(request["listing"]))
    else:
        from train.predict import predict

        predict(Path(request["run"]), paths("images"), Path(request["out"]), request["min_score"])


if __name__ == "__main__":
    # detectron2 uses much that torch has deprecated, and users can do nothing about it.
    warnings.filterwarnings("ignore", module="torch|detectron2|timm|fvcore|pycocotools")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(exit_status(lambda: serve(json.load(sys.stdin))))
