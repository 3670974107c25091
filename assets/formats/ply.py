"""The PLY features that Blender's importer drops: `TextureFile`, and colours per face or named `diffuse_`."""

import codecs
import io
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from trimesh.exchange.ply import load_ply

from assets.finding import check_picture_header, require
from assets.limits import check_triangles
from assets.model import Floats, Material, Model, Part
from cocoset.errors import UserError
from cocoset.images import read_array

_CHANNELS = ("red", "green", "blue")


@dataclass(frozen=True)
class Ply:
    path: Path
    content: bytes
    textures: list[Path]
    beyond_blender: bool


def open_ply(path: Path, with_materials: bool) -> Ply:
    content = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    header, found, _ = content.partition(b"end_header")
    if not found or not header.startswith(b"ply"):
        raise ValueError("it has no PLY header")
    faces = re.search(rb"element face (\d+)", header)
    if not faces or not int(faces[1]):
        raise UserError(f"{path} is a point cloud with no faces. Mesh it first, with MeshLab for one.")
    check_triangles(path, int(faces[1]))
    names = re.findall(rb"comment\s+TextureFile\s+([^\r\n]+)", header, re.I) if with_materials else []
    odd_colours = b"diffuse_red" in header or re.search(rb"\sred\s", header[faces.end() :])
    textures = list(require(map(os.fsdecode, names), path).values())
    return Ply(path, content, textures, bool(textures or odd_colours))


def read_model(ply: Ply) -> Model:
    # trimesh reads the header as UTF-8, which comments need not be.
    header, end, body = ply.content.partition(b"end_header")
    header = re.sub(rb"(?m)^comment.*\n", b"", header)
    loaded = load_ply(io.BytesIO(header + end + body), fix_texture=False, skip_materials=True)
    vertex, face = (_columns(loaded["metadata"]["_ply_raw"][element]) for element in ("vertex", "face"))
    vertices, faces = np.asarray(loaded["vertices"], float), np.asarray(loaded["faces"], np.int64)
    if faces.shape[1] == 4:
        corners = np.array([[0, 1, 2], [0, 2, 3]])
        faces = faces[:, corners].reshape(-1, 3)
        face = {
            name: values.reshape(-1, 4, 2)[:, corners] if name == "texcoord" else np.repeat(values, 2, axis=0)
            for name, values in face.items()
        }
    if faces.min() < 0 or faces.max() >= len(vertices):
        raise ValueError("its faces name vertices that it lacks")
    if not ply.textures:
        if (colours := _colours(vertex)) is not None:
            return [Part(vertices, faces, colours=colours)]
        unshared = np.arange(faces.size).reshape(-1, 3)
        return [
            Part(vertices[faces.ravel()], unshared, colours=np.repeat(np.asarray(_colours(face)), 3, axis=0))
        ]
    if "texcoord" in face:
        uv = face["texcoord"].reshape(-1, 3, 2)
    elif "visual" in loaded:
        uv = loaded["visual"].uv[faces]
    else:
        raise ValueError("it names a texture but has no texture coordinates")
    numbers = face.get("texnumber", np.zeros(len(faces))).ravel()
    return [
        Part(vertices, faces[numbers == number], _textured(texture), uv[numbers == number])
        for number, texture in enumerate(ply.textures)
    ]


def _columns(element: dict[str, Any]) -> dict[str, Any]:
    """Each property's values. trimesh stores a binary file's lists as (length, values) records."""
    columns = {name: np.asarray(element["data"][name]) for name in element["properties"]}
    if any(len(values) != element["length"] for values in columns.values()):
        raise ValueError("it is cut short")
    return {name: values["f1"] if values.dtype.names else values for name, values in columns.items()}


def _colours(columns: dict[str, Any]) -> Floats | None:
    for prefix in ("", "diffuse_"):
        if prefix + "red" in columns:
            colours = np.column_stack([columns[prefix + channel] for channel in _CHANNELS])
            white = 1.0 if colours.dtype.kind == "f" and colours.max() <= 1 else 255.0
            return np.asarray(colours / white)
    return None


def _textured(texture: Path) -> Material:
    check_picture_header(texture)
    picture = read_array(texture, cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    return Material(texture=picture[..., ::-1])
