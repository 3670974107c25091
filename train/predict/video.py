"""Reading and writing video, one frame at a time."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import cv2
import numpy as np

from cocoset.errors import UserError
from cocoset.images import Picture

VIDEO_SUFFIXES = (".mp4", ".mov", ".m4v", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv")
OVERLAY_SUFFIX = ".mp4"

_CODEC = "mp4v"
"""OpenCV's wheels have no H.264 encoder, and their VP9 one is slower than the model."""
_RATES = (1, 240)

# FFmpeg would print a line for every damaged block.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")


@dataclass(frozen=True)
class Frame:
    number: int
    seconds: float
    picture: Picture


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


class Video:
    """Every Nth frame of a file, from the first, as it is displayed."""

    def __init__(self, path: Path, every: int) -> None:
        self._path, self._every = path, every
        with _plain_name(path) as name:
            self._capture = cv2.VideoCapture(name, cv2.CAP_FFMPEG)
        self._capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        self._listed = max(0, int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT)))
        self.expected = -(-self._listed // every)
        self.rate = self._capture.get(cv2.CAP_PROP_FPS) / every

    def __iter__(self) -> Iterator[Frame]:
        for number in count():
            if not self._capture.grab():
                break
            if number % self._every == 0:
                picture = np.asarray(cv2.cvtColor(self._capture.retrieve()[1], cv2.COLOR_BGR2RGB), np.uint8)
                yield Frame(number, round(self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, 3), picture)
        if not number:
            raise UserError(
                f"{self._path} is damaged, or is not a video. Convert it to H.264 in an MP4 file."
            )
        # Some containers only estimate the count.
        if number < 0.9 * self._listed:
            print(f"{self._path} ends after {number} of the {self._listed} frames it lists.", file=sys.stderr)


@contextmanager
def video_writer(path: Path, rate: float) -> Iterator[Callable[[Picture], None]]:
    """Yields the function that adds a frame. The first one sets the size."""
    writer = cv2.VideoWriter()
    # MPEG-4 cannot hold a rate with more digits.
    rate = round(float(np.clip(rate, *_RATES)), 2)

    def add(picture: Picture) -> None:
        height, width = picture.shape[:2]
        if not writer.isOpened():
            with _plain_name(path) as name:
                opened = writer.open(name, cv2.VideoWriter.fourcc(*_CODEC), rate, (width, height))
            if not opened:
                raise UserError(f"A video of {width}x{height} cannot be written. Keep its sides under 8192.")
        writer.write(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))

    try:
        yield add
    finally:
        writer.release()


@contextmanager
def _plain_name(path: Path) -> Iterator[str]:
    """A link to open it by. To FFmpeg a colon in a name marks a protocol, and OpenCV takes only UTF-8."""
    with tempfile.TemporaryDirectory() as folder:
        link = Path(folder, f"video{path.suffix}")
        link.symlink_to(path.absolute())
        yield str(link)
