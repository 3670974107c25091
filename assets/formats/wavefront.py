"""OBJ and MTL as scanners and Windows tools write them, restated in the form that Blender reads."""

import codecs
import os
import re
from pathlib import Path

from assets.finding import locate, require
from assets.limits import check_triangles
from cocoset.dataset import name_key
from cocoset.errors import UserError

Materials = dict[str, dict[str, str]]
"""By name, each one's statements."""

_MTLLIB = re.compile(rb"^[ \t]*mtllib[ \t]+([^\r\n]*)", re.M)
_USEMTL = re.compile(rb"^[ \t]*usemtl[ \t]+([^\n]*)", re.M)
_NUMBERS_WITH_COMMAS = re.compile(rb"^[ \t]*(?:v[tn]?|K[dase]|N[si]|P[rm]|d|Tr)[ \t][^\n,]*,.*", re.M)
_NO_BREAK_SPACE = b"\xc2\xa0"
_ALL_BUT_NAMES = re.compile(
    rb"^(?:[ \t]|\xc2\xa0)*\w+(?:[ \t]|\xc2\xa0)+(?:[-+.,/\deE \t\xc2\xa0]*(?=#|$))?", re.M
)
_NO_MATERIAL = ("", "(null)", "none", "default")
_MAPS = ("map_Kd", "map_Ka", "map_Ks", "map_Ke", "map_Ns", "map_d", "map_Pr", "map_Pm", "map_Bump")
_KEYWORDS = {word.lower(): word for word in (*_MAPS, "Kd", "Ka", "Ks", "Ke", "Ns", "Ni", "newmtl")}
_KEYWORDS |= {"bump": "map_Bump", "norm": "map_Bump"}
_OPTIONS = re.compile(r"^((?:-[a-z]+(?:\s+(?:[-+.\d]+|on|off|[rgbmlz])(?=\s))+\s+)*)")


def restate(path: Path, scratch: Path, with_materials: bool) -> tuple[Path, list[Path]]:
    """A clean copy in `scratch`, and the MTL files that went into it."""
    content = _unix_text(path)
    if _is_cut_short(content):
        raise ValueError("it is cut short")
    check_triangles(path, content.count(b"\nf "))
    names = dict.fromkeys(os.fsdecode(name).strip() for name in _MTLLIB.findall(content))
    libraries = [file for name in names if name and with_materials for file in _libraries(name, path)]
    materials = {name: each for file in libraries for name, each in _materials(file, scratch).items()}
    statements = (f"{keyword} {value}\n" for each in materials.values() for keyword, value in each.items())
    (scratch / "model.mtl").write_bytes(os.fsencode("".join(statements)))
    body = _with_defined_names(_MTLLIB.sub(b"", content), materials, path)
    (scratch / "model.obj").write_bytes(b"mtllib model.mtl\n" + body + b"\n")
    return scratch / "model.obj", libraries


def _unix_text(path: Path) -> bytes:
    """With Unix line ends, plain spaces, and decimal points where the exporter's locale made them commas."""
    text = path.read_bytes().removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise UserError(f"{path} is UTF-16 text. Save it as UTF-8.")
    if _NO_BREAK_SPACE in text:
        text = _ALL_BUT_NAMES.sub(lambda start: start[0].replace(_NO_BREAK_SPACE, b" "), text)
    if b"," not in text:
        return text
    return _NUMBERS_WITH_COMMAS.sub(lambda line: re.sub(rb"(?<=\d),(?=\d)", b".", line[0]), text)


def _is_cut_short(content: bytes) -> bool:
    """Whether it stops within a vertex or a face, which Blender would silently drop."""
    match content[content.rfind(b"\n") + 1 :].partition(b"#")[0].split():
        case [b"f" | b"v", *values] if len(values) < 3:
            return True
        case [b"f", first, *_, last]:
            return re.sub(rb"-?\d+", b"1", first) != re.sub(rb"-?\d+", b"1", last)
    return False


def _with_defined_names(content: bytes, materials: Materials, model: Path) -> bytes:
    """Blender silently draws in grey whatever names a material in another way than the MTL file does."""

    def key(name: str) -> str:
        return name_key(name.replace("_", " "))

    by_key = {key(name): name for name in materials}
    used = {text: os.fsdecode(text).strip() for text in _USEMTL.findall(content)}
    meant = {text: name if name in materials else by_key.get(key(name)) for text, name in used.items()}
    if len(materials) == 1 and not any(meant.values()):
        return os.fsencode(f"usemtl {next(iter(materials))}\n") + _USEMTL.sub(b"", content)
    unknown = [name for text, name in used.items() if not meant[text] and key(name) not in _NO_MATERIAL]
    if unknown and (unused := [name for name in materials if name not in meant.values()]):
        raise UserError(
            f"{model} uses the material '{unknown[0]}', but its MTL file has '{unused[0]}' instead. "
            "Give each the same name after `usemtl` and after `newmtl`."
        )
    return _USEMTL.sub(lambda line: b"usemtl " + os.fsencode(meant[line[1]] or used[line[1]]), content)


def _libraries(statement: str, model: Path) -> list[Path]:
    """`mtllib a b.mtl` is one name with a space; `mtllib a.mtl b.mtl` is two. Renaming leaves a stale one."""
    names = re.split(r"(?<=\.mtl)\s+", statement, flags=re.I)
    twin = locate(f"{model.stem}.mtl", model) if len(names) == 1 else None
    if twin and not locate(statement, model):
        return [twin]
    return list(require(names, model, "material file").values())


def _materials(library: Path, scratch: Path) -> Materials:
    materials: Materials = {}
    current: dict[str, str] = {}
    for line in os.fsdecode(_unix_text(library)).split("\n"):
        if len(words := line.strip().split(None, 1)) == 2:
            keyword = _KEYWORDS.get(words[0].lower(), words[0])
            if keyword == "newmtl":
                current = materials[words[1]] = {keyword: words[1]}
            elif keyword in _MAPS or not keyword.startswith(("#", "map_", "refl", "disp", "decal")):
                current[keyword] = re.sub(r"\s+#\s.*", "", words[1])
    for material in materials.values():
        _mend(material)
    maps = [(each, keyword) for each in materials.values() for keyword in _MAPS if keyword in each]
    parts = [_OPTIONS.split(each[keyword], maxsplit=1)[1:] for each, keyword in maps]
    files = require((name for _, name in parts), library)
    for (each, keyword), (options, name) in zip(maps, parts, strict=True):
        each[keyword] = options + os.path.relpath(files[name].resolve(), scratch.resolve())
    return materials


def _mend(material: dict[str, str]) -> None:
    if ambient := material.pop("map_Ka", None):
        material.setdefault("map_Kd", ambient)
    # Some exporters write opacity backwards, and nobody wants an invisible object.
    if re.fullmatch(r"[0.]+", material.get("d", "")):
        del material["d"]
    # Others write colours from 0 to 255.
    channels = material.get("Kd", "").split()
    if all(re.fullmatch(r"\d+(\.0*)?", each) for each in channels) and any(float(c) > 1 for c in channels):
        material["Kd"] = " ".join(f"{float(each) / 255:.4f}" for each in channels)
