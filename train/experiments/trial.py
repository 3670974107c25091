"""One run of an experiment: train, then score on each test set that it has no scores for."""

from pathlib import Path

import torch

from cocoset.files import read_json, write_json
from train import runs
from train.classes import open_labelled
from train.detector import Detector
from train.experiments.job import SCORES
from train.fit import Job, fit
from train.scoring.evaluate import measure


def run_trial(job: Job, tests: dict[str, Path]) -> None:
    sets = {name: open_labelled(path, job.config.rename, "test") for name, path in tests.items()}
    fit(job, list(sets.values()))
    torch.set_num_threads(job.cores)
    file = job.out / SCORES
    scores = read_json(file) if file.exists() else {}
    detector = Detector(*runs.load_model(job.out, job.config.device))
    for name, labelled in sets.items():
        # Distorted copies of one dataset can have the same labels.
        source = [str(tests[name]), labelled.dataset.fingerprint()]
        if scores.get(name, {}).get("source") != source:
            scores[name] = {"source": source, **measure(detector, labelled)}
            write_json(file, scores, indent=2)
