"""glTF and GLB, restated with their external files found and their Draco meshes decoded."""

import base64
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import DracoPy
import numpy as np
from numpy.typing import NDArray

from assets.finding import require
from assets.limits import check_triangles

_DRACO = "KHR_draco_mesh_compression"
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}


def restate(path: Path, scratch: Path, with_materials: bool) -> tuple[Path, list[Path]]:
    """A GLB in `scratch` that the `bpy` wheel can read, and the buffer files that it refers to."""
    document, tail = _split(path.read_bytes())
    if not with_materials:
        for key in ("images", "textures"):
            document.pop(key, None)
        document["materials"] = [{} for _ in document.get("materials", [])]
    buffers = _point_at_files(document.get("buffers", []), path, "buffer")
    _point_at_files(document.get("images", []), path, "texture")
    primitives = [primitive for mesh in document.get("meshes", []) for primitive in mesh["primitives"]]
    corners = (each.get("indices", each["attributes"].get("POSITION")) for each in primitives)
    check_triangles(path, sum(document["accessors"][n]["count"] for n in corners if n is not None) // 3)
    _decode_draco(document, primitives, tail[8:])
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(tail), len(text), b"JSON")
    (scratch / "model.glb").write_bytes(header + text + tail)
    return scratch / "model.glb", buffers


def _point_at_files(entries: list[Any], path: Path, what: str) -> list[Path]:
    external = [entry for entry in entries if not entry.get("uri", "data:").startswith("data:")]
    files = require((unquote(entry["uri"]) for entry in external), path, what)
    for entry in external:
        entry["uri"] = quote(str(files[unquote(entry["uri"])].resolve()))
    return list(files.values())


def _split(content: bytes) -> tuple[dict[str, Any], bytes]:
    """The JSON, and the chunks after it."""
    if not content.startswith(b"glTF"):
        return json.loads(content), b""
    total, length = struct.unpack_from("<II", content, 8)
    if total > len(content):
        raise ValueError(f"it is cut short, at {len(content)} of {total} bytes")
    return json.loads(content[20 : 20 + length]), content[20 + length : total]


def _decode_draco(document: dict[str, Any], primitives: list[Any], embedded: bytes) -> None:
    for primitive in primitives:
        if draco := primitive.get("extensions", {}).pop(_DRACO, None):
            mesh = DracoPy.decode(_view_bytes(document, draco["bufferView"], embedded))
            indices = {"componentType": 5125, "type": "SCALAR"}
            primitive["indices"] = _add_accessor(document, indices, np.ravel(mesh.faces))
            for name, number in draco["attributes"].items():
                accessor = document["accessors"][primitive["attributes"][name]]
                values = mesh.get_attribute_by_unique_id(number)["data"]
                primitive["attributes"][name] = _add_accessor(document, accessor, values)
    for key in ("extensionsUsed", "extensionsRequired"):
        document[key] = [name for name in document.get(key, []) if name != _DRACO]


def _view_bytes(document: dict[str, Any], number: int, embedded: bytes) -> bytes:
    view = document["bufferViews"][number]
    uri, start = document["buffers"][view["buffer"]].get("uri"), view.get("byteOffset", 0)
    if uri:
        inline = uri.startswith("data:")
        embedded = base64.b64decode(uri.partition(",")[2]) if inline else Path(unquote(uri)).read_bytes()
    return embedded[start : start + view["byteLength"]]


def _add_accessor(document: dict[str, Any], like: dict[str, Any], values: NDArray[Any]) -> int:
    content = np.asarray(values).astype(_COMPONENTS[like["componentType"]]).tobytes()
    uri = "data:application/octet-stream;base64," + base64.b64encode(content).decode()
    document["buffers"].append({"uri": uri, "byteLength": len(content)})
    document["bufferViews"].append({"buffer": len(document["buffers"]) - 1, "byteLength": len(content)})
    view = len(document["bufferViews"]) - 1
    document["accessors"].append({**like, "bufferView": view, "byteOffset": 0, "count": len(values)})
    return len(document["accessors"]) - 1
