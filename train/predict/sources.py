"""The pictures and videos that `predict` is given, and the names of their overlays."""

from pathlib import Path

from cocoset.errors import UserError
from cocoset.files import files_under
from cocoset.formats.paths import folded
from cocoset.images import PICTURE_SUFFIXES
from cocoset.store import MANIFEST
from train.predict.video import OVERLAY_SUFFIX, VIDEO_SUFFIXES, is_video

LABELS = "labels"
"""The folder in the output that a person may have worked in."""

_SUFFIXES = PICTURE_SUFFIXES + VIDEO_SUFFIXES


class Names:
    """Hands out each name once, even where letter case counts for nothing. A repeat gets a number."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def claim(self, wanted: Path) -> Path:
        name, copies = wanted, 1
        while folded(str(name)) in self._taken:
            copies += 1
            name = wanted.with_stem(f"{wanted.stem}-{copies}")
        self._taken.add(folded(str(name)))
        return name


def by_overlay_name(sources: list[Path], out: Path) -> dict[Path, Path]:
    names, files = Names(), {}
    for source in sources:
        if not source.exists():
            raise UserError(f"{source} does not exist. Name pictures, videos, or a folder of them.")
        if _lies_in(source, out):
            raise UserError(f"{source} lies in --out {out}. Choose another folder for the overlays.")
        # A dataset's other folders hold depth and ids.
        folder = source / "images" if (source / MANIFEST).exists() else source
        for path in files_under(folder, _SUFFIXES) if folder.is_dir() else [source]:
            if not _lies_in(path, out):
                files[names.claim(_overlay_name(path, folder if folder.is_dir() else path.parent))] = path
    if not files:
        raise UserError(f"{sources[0]} holds no pictures or videos ({', '.join(_SUFFIXES)}).")
    return files


def _overlay_name(path: Path, folder: Path) -> Path:
    """Subfolders are kept, but no overlay may land among the labels."""
    first, *rest = path.relative_to(folder).with_suffix(OVERLAY_SUFFIX if is_video(path) else ".jpg").parts
    return Path(f"{first}-overlays" if folded(first) == LABELS else first, *rest)


def _lies_in(path: Path, folder: Path) -> bool:
    return path.resolve().is_relative_to(folder.resolve())
