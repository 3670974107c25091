"""From 3D models to a detector scored on real photos. See docs/python.md.

Importing it loads only the standard library: each function does its work in another process.
"""

from cluttergen.api import distort, evaluate, generate, predict, report, train
from cluttergen.results import Dataset, Detection, Prediction, Run, Scores
from cocoset.errors import Error, JobError, UserError

__all__ = [
    "Dataset",
    "Detection",
    "Error",
    "JobError",
    "Prediction",
    "Run",
    "Scores",
    "UserError",
    "distort",
    "evaluate",
    "generate",
    "predict",
    "report",
    "train",
]
