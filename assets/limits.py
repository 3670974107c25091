"""The largest models that are accepted."""

from pathlib import Path

from cocoset.errors import UserError

MAX_TRIANGLES = 10_000_000
MAX_FILE_BYTES = 2 * 1024**3
MAX_TEXTURE_SIDE = 16_384


def check_triangles(path: Path, triangles: int) -> None:
    if triangles > MAX_TRIANGLES:
        raise UserError(f"{path} has {triangles:,} triangles; the limit is {MAX_TRIANGLES:,}. Decimate it.")
