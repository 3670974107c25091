"""Finding the user's models, pictures and textures, and the files that those name."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

from assets.limits import MAX_TEXTURE_SIDE
from assets.sources import TextureSet
from cocoset.errors import UserError
from cocoset.files import files_under
from cocoset.formats.paths import Finder
from cocoset.images import PICTURE_SUFFIXES, displayed_size

MODEL_SUFFIXES = (
    ".obj",
    ".ply",
    ".stl",
    ".gltf",
    ".glb",
    ".fbx",
    ".usd",
    ".usda",
    ".usdc",
    ".usdz",
    ".blend",
)
HDRI_SUFFIXES = (".exr", ".hdr")

_GENERIC_NAME = re.compile(
    r"([-_ ]?((non)?textured|model|scene|mesh|untitled|output|simple|normalized|3d))+", re.I
)
_GENERIC_FOLDER = re.compile(
    r"meshes|mesh|models?|source|export|texturing|google_\d+k|tsdf|poisson|obj|ply|stl|gltf|glb|fbx|usdz?",
    re.I,
)
_MAP_WORDS = {
    "colour": "color|colour|basecolor|col|albedo|diffuse|diff",
    "roughness": "roughness|rough",
    "metalness": "metalness|metallic|metal",
    "normal": "normalgl|normal|nor_gl|nor|nrm",
    "unused": "normaldx|nor_dx|displacement|disp|height|bump|ambientocclusion|ao|arm|opacity|spec|preview",
}


def find_files(path: Path, suffixes: tuple[str, ...], what: str) -> list[Path]:
    """The file itself, or those in the folder. A config from Windows or macOS may spell it differently."""
    path = Finder().at(Path(), str(path)) or path
    if not path.exists():
        raise UserError(f"{path} does not exist. Name {what} file, or a folder of them.")
    found = files_under(path, suffixes) if path.is_dir() else [path] * (path.suffix.lower() in suffixes)
    if not found:
        raise UserError(f"{path} neither is nor holds {what} file ({', '.join(suffixes)}).")
    return found


def find_models(path: Path) -> list[Path]:
    """Scans often come with a bare copy beside the textured one, which would only add unlike examples."""
    found = find_files(path, MODEL_SUFFIXES, "a model")
    textured = {file.parent for file in found if file.stem.lower() == "textured"}
    return [file for file in found if file.stem.lower() != "nontextured" or file.parent not in textured]


def class_names(models: list[Path]) -> list[str]:
    """Each file's name or, where that says nothing or other files have it too, its folder's."""
    copies = Counter(model.name.lower() for model in models)
    names = []
    for model in models:
        name = model.stem
        if _GENERIC_NAME.fullmatch(name) or copies[model.name.lower()] > 1:
            folders = (folder.name for folder in Path(os.path.normpath(model.absolute())).parents)
            name = next(folder for folder in folders if not _GENERIC_FOLDER.fullmatch(folder)) or name
        names.append(unicodedata.normalize("NFC", name))
    return names


def locate(reference: str, owner: Path) -> Path | None:
    """The file that `owner` means, though it was written on another computer and in another letter case."""
    parts = PureWindowsPath(reference.strip().strip('"')).parts
    folder = owner.parent
    as_written = folder / reference.replace("\\", "/")
    if parts and as_written.is_file():
        return as_written
    # A path from elsewhere may still end in the right folders. Asset stores move pictures to `textures`.
    tails = [parts[start:] for start in range(len(parts))]
    if parts:
        tails += [
            ("textures", parts[-1]),
            ("..", "textures", parts[-1]),
            ("..", "materials", "textures", parts[-1]),
        ]
    finder = Finder()
    found = (finder.at(folder, "/".join(tail)) for tail in tails)
    return next((path for path in found if path and path.is_file()), None)


def require(references: Iterable[str], owner: Path, what: str = "texture") -> dict[str, Path]:
    """Each reference's file, or an error that names all that are missing."""
    found = {reference: locate(reference, owner) for reference in references}
    if missing := [f"'{reference}'" for reference, file in found.items() if file is None]:
        raise UserError(
            f"{owner} needs the {what} {', '.join(missing)}, missing from {owner.parent}. Put it there."
        )
    return {reference: file for reference, file in found.items() if file}


def check_picture_header(path: Path) -> None:
    """Refuse a broken or oversized picture without decoding it."""
    check_texture_size(str(path), displayed_size(path))


def check_texture_size(name: str, size: tuple[int, int]) -> None:
    if max(size) > MAX_TEXTURE_SIDE:
        raise UserError(f"{name} is {size[0]}x{size[1]}; the limit is {MAX_TEXTURE_SIDE} a side. Shrink it.")


def find_texture_sets(path: Path) -> list[TextureSet]:
    """Group pictures such as Wood_Color.jpg and Wood_Roughness.jpg. Any other picture is a set of its own."""
    sets: dict[tuple[Path, str], dict[str, Path]] = defaultdict(dict)
    words = "|".join(f"(?P<{role}>{pattern})" for role, pattern in _MAP_WORDS.items())
    for file in find_files(path, PICTURE_SUFFIXES, "a texture"):
        match = re.fullmatch(rf"(.*?[-_ ])?(?:{words})([-_ ]\d+k)?", file.stem.lower())
        role, name = next(
            ((r, match[1] or "") for r in _MAP_WORDS if match and match[r]), ("colour", file.name)
        )
        sets[file.parent, name][role] = file
    for maps in sets.values():
        # With no other map beside it, rusty_metal.jpg is a picture of metal.
        if maps.keys() in ({"metalness"}, {"roughness"}):
            maps["colour"] = maps.popitem()[1]
    found = [
        TextureSet(maps["colour"], maps.get("roughness"), maps.get("metalness"), maps.get("normal"))
        for maps in sets.values()
        if "colour" in maps
    ]
    if not found:
        raise UserError(f"{path} holds no colour map. Name one like Wood_Color.jpg.")
    return found
