"""An export's pictures."""

import shutil
from pathlib import Path

from cocoset.images import is_turned, write_picture
from cocoset.samples import Sample


def copy_picture(sample: Sample, folder: Path, stem: str, suffix: str | None = None) -> Path:
    """Not a link, as some trainers repair pictures in place. It is turned upright, as many ignore EXIF."""
    source = sample.file()
    assert source is not None
    target = folder / f"{stem}{suffix or source.suffix.lower()}"
    if is_turned(source) or target.suffix != source.suffix.lower():
        write_picture(target, sample.picture())
    else:
        shutil.copyfile(source, target)
    return target
