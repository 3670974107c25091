"""The `predict` job."""

from pathlib import Path

from cocoset import masks
from cocoset.errors import UserError
from cocoset.files import files_under, write_json
from cocoset.images import PICTURE_SUFFIXES, read_picture, write_picture
from cocoset.overlay import Outline, draw_overlay
from cocoset.progress import progress_bar
from cocoset.store import MANIFEST, claim_folder
from train import runs
from train.detector import Detector

PREDICTIONS = "predictions.json"
_MARK = ".predict.json"


def predict(run: Path, sources: list[Path], out: Path, min_score: float) -> None:
    overlays = _overlay_names(sources, out)
    detector = Detector(*runs.load_model(run))
    classes, results, unreadable = detector.spec.classes, [], []
    # The manifest marks the folder as ours, so that overlays never replace anyone's photos.
    with claim_folder(out, _MARK, {}, {}), progress_bar("Predicting", len(overlays), leave=False) as bar:
        for name, path in overlays.items():
            bar.update()
            try:
                picture = read_picture(path)
            except UserError as error:
                unreadable.append(str(error))
                continue
            found = detector.detect(picture, min_score)
            outlines = (
                Outline(
                    masks.decode(each.segmentation),
                    f"{classes[each.class_number]} {each.score:.2f}",
                    each.class_number,
                )
                for each in reversed(found)
                if each.segmentation
            )
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            write_picture(out / name, draw_overlay(picture, outlines))
            objects = [
                {
                    "class": classes[each.class_number],
                    "score": each.score,
                    "bbox": each.bbox,
                    "segmentation": each.segmentation,
                }
                for each in found
            ]
            results.append({"image": str(path), "overlay": str(name), "objects": objects})
        write_json(out / PREDICTIONS, results)
    count = sum(len(each["objects"]) for each in results)
    print(f"{count} objects in {len(results)} pictures; overlays are in {out}")
    if unreadable:
        raise UserError("\n".join(unreadable))


def _overlay_names(sources: list[Path], out: Path) -> dict[Path, Path]:
    """Each picture by the name of its overlay. Subfolders are kept, and equal names get a number."""
    overlays: dict[Path, Path] = {}
    for source in sources:
        if not source.exists():
            raise UserError(f"{source} does not exist. Name pictures, or a folder of them.")
        if source.resolve().is_relative_to(out.resolve()):
            raise UserError(f"{source} lies in --out {out}. Choose another folder for the overlays.")
        # A dataset's other folders hold depth and ids.
        folder = source / "images" if (source / MANIFEST).exists() else source
        paths = files_under(folder, PICTURE_SUFFIXES) if folder.is_dir() else [source]
        for path in (path for path in paths if not path.resolve().is_relative_to(out.resolve())):
            first = name = (path.relative_to(folder) if folder.is_dir() else Path(path.name)).with_suffix(
                ".jpg"
            )
            copies = 1
            while name in overlays:
                copies += 1
                name = first.with_stem(f"{first.stem}-{copies}")
            overlays[name] = path
    if not overlays:
        raise UserError(f"{sources[0]} holds no pictures ({', '.join(PICTURE_SUFFIXES)}).")
    return overlays
