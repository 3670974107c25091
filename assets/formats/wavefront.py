"""OBJ and MTL as scanners and Windows tools write them, restated in the form that Blender reads."""

import codecs
import os
import re
from pathlib import Path

from assets.finding import locate, require
from assets.limits import check_triangles

_MTLLIB = re.compile(rb"^[ \t]*mtllib[ \t]+([^\r\n]*)", re.M)
_MAPS = ("map_Kd", "map_Ka", "map_Ks", "map_Ke", "map_Ns", "map_d", "map_Pr", "map_Pm", "map_Bump")
_KEYWORDS = {word.lower(): word for word in (*_MAPS, "Kd", "Ka", "Ks", "Ke", "Ns", "Ni", "newmtl")}
_KEYWORDS |= {"bump": "map_Bump", "norm": "map_Bump"}
_OPTIONS = re.compile(r"^((?:-[a-z]+(?:\s+(?:[-+.\d]+|on|off|[rgbmlz])(?=\s))+\s+)*)")


def restate(path: Path, scratch: Path, with_materials: bool) -> tuple[Path, list[Path]]:
    """A clean copy in `scratch`, and the MTL files that went into it."""
    content = _unix_text(path)
    check_triangles(path, content.count(b"\nf "))
    names = dict.fromkeys(os.fsdecode(name).strip() for name in _MTLLIB.findall(content))
    libraries = [file for name in names if name and with_materials for file in _libraries(name, path)]
    statements = [statement for library in libraries for statement in _statements(library, scratch)]
    (scratch / "model.mtl").write_bytes(os.fsencode("\n".join(statements) + "\n"))
    (scratch / "model.obj").write_bytes(b"mtllib model.mtl\n" + _MTLLIB.sub(b"", content) + b"\n")
    return scratch / "model.obj", libraries


def _unix_text(path: Path) -> bytes:
    return path.read_bytes().removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _libraries(statement: str, model: Path) -> list[Path]:
    """`mtllib a b.mtl` is one name with a space; `mtllib a.mtl b.mtl` is two. Renaming leaves a stale one."""
    names = re.split(r"(?<=\.mtl)\s+", statement, flags=re.I)
    twin = locate(f"{model.stem}.mtl", model) if len(names) == 1 else None
    if twin and not locate(statement, model):
        return [twin]
    return list(require(names, model, "material file").values())


def _statements(library: Path, scratch: Path) -> list[str]:
    materials: list[dict[str, str]] = [{}]
    for line in os.fsdecode(_unix_text(library)).splitlines():
        if len(words := line.strip().split(None, 1)) == 2:
            keyword = _KEYWORDS.get(words[0].lower(), words[0])
            if keyword == "newmtl":
                materials.append({})
            if keyword in _MAPS or not keyword.startswith(("#", "map_", "refl", "disp", "decal")):
                materials[-1][keyword] = words[1]
    for material in materials[1:]:
        if ambient := material.pop("map_Ka", None):
            material.setdefault("map_Kd", ambient)
        # Some exporters write opacity backwards, and nobody wants an invisible object.
        if re.fullmatch(r"[0.]+", material.get("d", "")):
            del material["d"]
    statements = [statement for material in materials[1:] for statement in material.items()]
    maps = {value: _OPTIONS.split(value, maxsplit=1)[1:] for keyword, value in statements if keyword in _MAPS}
    files = require((name for _, name in maps.values()), library)
    restated = {
        value: options + os.path.relpath(files[name].resolve(), scratch.resolve())
        for value, (options, name) in maps.items()
    }
    return [f"{keyword} {restated[value] if keyword in _MAPS else value}" for keyword, value in statements]
