"""The `predict` job."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cocoset import masks
from cocoset.errors import UserError
from cocoset.images import Picture, read_picture, write_picture
from cocoset.overlay import Outline, draw_overlay
from cocoset.progress import progress_bar
from cocoset.store import ANNOTATIONS, claim_folder
from train import runs
from train.detection import Detection
from train.detector import Detector
from train.predict.labels import Labels, labels_writer
from train.predict.results import PREDICTIONS, AddResult, results_writer
from train.predict.sources import LABELS, by_overlay_name
from train.predict.video import Video, is_video, video_writer
from train.threshold import choose_min_score

_MARK = ".predict.json"
_UNFINISHED = ".unfinished"


def predict(
    run: Path,
    sources: list[Path],
    out: Path,
    min_score: float | None = None,
    every: int = 1,
    coco: bool = False,
) -> None:
    """`every` takes each Nth frame of a video, and `coco` also writes first labels."""
    if every < 1:
        raise UserError(f"--every {every}: use 1 for every frame, or more to skip some.")
    files = by_overlay_name(sources, out)
    detector = Detector(*runs.load_model(run))
    classes, min_score = detector.spec.classes, choose_min_score(run, min_score)
    # The manifest marks the folder as ours, so that overlays never replace anyone's photos.
    with (
        claim_folder(out, _MARK, {}, {}),
        _scratch_folder(out / _UNFINISHED) as scratch,
        labels_writer(out / LABELS, scratch, classes, run, min_score) if coco else nullcontext() as labels,
        results_writer(out / PREDICTIONS, classes) as add_result,
    ):
        job = _Job(detector, min_score, every, out, scratch, add_result, labels)
        unreadable = job.look_at_all(files)
    print(f"{job.objects} objects in {job.pictures} pictures; overlays are in {out}")
    if coco and job.pictures:
        print(f"Model-labelled pictures, for you to correct: {out / LABELS / ANNOTATIONS}")
    if unreadable:
        raise UserError("\n".join(unreadable))


@dataclass
class _Job:
    detector: Detector
    min_score: float
    every: int
    out: Path
    scratch: Path
    add_result: AddResult
    labels: Labels | None
    pictures: int = 0
    objects: int = 0

    def look_at_all(self, files: dict[Path, Path]) -> list[str]:
        """Carries on past those that cannot be read, and returns why."""
        unreadable = []
        with progress_bar("Predicting", len(files), leave=False) as bar:
            for name, path in files.items():
                (self.out / name).parent.mkdir(parents=True, exist_ok=True)
                try:
                    (self._video if is_video(path) else self._picture)(path, name)
                except UserError as error:
                    unreadable.append(str(error))
                bar.update()
        return unreadable

    def _picture(self, path: Path, name: Path) -> None:
        picture = read_picture(path)
        found = self._detect(picture, {"image": str(path), "overlay": str(name)})
        write_picture(self.out / name, self._overlay(picture, found))
        if self.labels:
            self.labels.add_picture(name, path, picture, found)

    def _video(self, path: Path, name: Path) -> None:
        video, unfinished = Video(path, self.every), self.scratch / name.name
        with (
            video_writer(unfinished, video.rate) as add_frame,
            progress_bar(path.name, video.expected, leave=False) as bar,
        ):
            for frame in video:
                where = {
                    "image": str(path),
                    "overlay": str(name),
                    "frame": frame.number,
                    "seconds": frame.seconds,
                }
                found = self._detect(frame.picture, where)
                add_frame(self._overlay(frame.picture, found))
                if self.labels:
                    self.labels.add_frame(name, frame, found)
                bar.update()
        unfinished.replace(self.out / name)

    def _detect(self, picture: Picture, where: dict[str, Any]) -> list[Detection]:
        found: list[Detection] = self.detector.detect(picture, self.min_score)
        self.add_result(where, found)
        self.pictures += 1
        self.objects += len(found)
        return found

    def _overlay(self, picture: Picture, found: list[Detection]) -> Picture:
        outlines = []
        for each in reversed(found):
            if each.segmentation:
                mask, corner = masks.cropped(each.segmentation)
                caption = f"{self.detector.spec.classes[each.class_number]} {each.score:.2f}"
                outlines.append(Outline(mask.view(bool), caption, each.class_number, corner))
        return draw_overlay(picture, outlines)


@contextmanager
def _scratch_folder(folder: Path) -> Iterator[Path]:
    """Its name is fixed, so that the next run clears what a killed one left."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder)
