"""Pictures, depth maps and id maps on disk. In memory, pictures are RGB."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import ExifTags, Image

from cocoset.errors import UserError
from cocoset.files import atomic, write_bytes

Picture = NDArray[np.uint8]
"""Height × width × RGB."""

PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp")

_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 95]
_ENCODER_OPTIONS = {".jpg": _JPEG, ".jpeg": _JPEG}


def read_array(path: Path, flags: int = cv2.IMREAD_UNCHANGED) -> NDArray[Any]:
    """A file's values as they are stored, such as depth or instance ids."""
    try:
        array = cv2.imdecode(np.fromfile(path, np.uint8), flags)
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from None
    except cv2.error:
        array = None
    if array is None:
        raise UserError(f"{path} is damaged, or is not an image.")
    return array


def read_picture(path: Path) -> Picture:
    """Any photo as it is displayed: 8-bit RGB, after its EXIF rotation."""
    return np.asarray(cv2.cvtColor(read_array(path, cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB), np.uint8)


def displayed_size(path: Path) -> tuple[int, int]:
    """Width and height after any EXIF rotation, from the header alone."""
    width, height, orientation = _header(path)
    return (height, width) if orientation in (5, 6, 7, 8) else (width, height)


def is_turned(path: Path) -> bool:
    """Whether EXIF has it displayed rotated or mirrored."""
    return _header(path)[2] in range(2, 9)


def _header(path: Path) -> tuple[int, int, int | None]:
    Image.MAX_IMAGE_PIXELS = None
    try:
        with Image.open(path) as picture:
            # For a PNG, getexif would decode the pixels to look behind them.
            exif = picture.getexif() if "exif" in picture.info else Image.Exif()
            return picture.width, picture.height, exif.get(ExifTags.Base.Orientation)
    except OSError:
        raise UserError(f"{path} is damaged, or is not an image.") from None


def write_array(path: Path, array: NDArray[Any]) -> None:
    _, encoded = cv2.imencode(path.suffix, array, _ENCODER_OPTIONS.get(path.suffix.lower(), []))
    write_bytes(path, encoded.tobytes())


def write_depth(path: Path, depth: NDArray[np.float32]) -> None:
    """OpenCV leaves a float TIFF uncompressed, and Pillow's libtiff can crash beside Blender's."""
    with atomic(path) as partial:
        tifffile.imwrite(partial, depth, compression="zlib", compressionargs={"level": 1}, maxworkers=1)


def write_picture(path: Path, picture: Picture) -> None:
    write_array(path, cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))
