"""Reading and writing video, one frame at a time."""

import os
import sys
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
        # Absolute, or FFmpeg takes what comes before a colon for a protocol. Bytes need not be UTF-8.
        self._capture = cv2.VideoCapture(os.fsencode(path.absolute()), cv2.CAP_FFMPEG)  # type: ignore[call-overload]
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
        name, codec = os.fsencode(path.absolute()), cv2.VideoWriter.fourcc(*_CODEC)
        if not writer.isOpened() and not writer.open(name, cv2.CAP_FFMPEG, codec, rate, (width, height)):  # type: ignore[call-overload]
            raise UserError(
                f"OpenCV cannot write a video of {width}x{height}. Scale it to under 8192 a side."
            )
        writer.write(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))

    try:
        yield add
    finally:
        writer.release()
