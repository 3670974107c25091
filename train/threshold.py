"""The lowest score that `predict` and an exported model report."""

from pathlib import Path

from cocoset.errors import UserError
from cocoset.files import read_json
from cocoset.run_folder import VAL_SCORES

DEFAULT_MIN_SCORE = 0.5


def choose_min_score(run: Path, wanted: float | None) -> float:
    """Unless the user chose it, this prints the choice."""
    if wanted is not None:
        if not 0 <= wanted <= 1:
            raise UserError(f"--min-score {wanted}: use a number from 0 to 1.")
        return wanted
    file = run / VAL_SCORES
    match read_json(file) if file.exists() else None:
        case {"threshold": {"score": float(score)}}:
            print(f"Using --min-score {score}, which {file} recommends.", flush=True)
            return score
    print(
        f"Using --min-score {DEFAULT_MIN_SCORE}, the default. A run trained with --val recommends its own.",
        flush=True,
    )
    return DEFAULT_MIN_SCORE
