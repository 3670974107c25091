"""Meshes from profiles, outlines and paths. Solids are closed and wound outward."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import ArrayLike

from assets.model import Floats, Indices, Material, Model, Part

X, Y, Z = np.eye(3)
QUARTER = np.pi / 2
# The end steps are short, so that smooth shading leaves the faces beside a fillet flat.
FILLET_STEPS = np.array([0, 0.04, 0.35, 0.65, 0.96, 1])[:, None]


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def circle(count: int, start: float = 0.0) -> Floats:
    """Points of the unit circle, anticlockwise."""
    angles = start + np.arange(count) * 2 * np.pi / count
    return np.column_stack([np.cos(angles), np.sin(angles)])


def fillet(points: ArrayLike, radius: float, closed: bool = False) -> Floats:
    """A polyline whose corners are rounded from `radius` before each to `radius` after it."""
    line = np.asarray(points, float)
    if closed:
        line = np.concatenate([line[-1:], line, line[:1]])
    corners = line[1:-1, None]
    arms = np.stack([line[:-2, None], line[2:, None]]) - corners
    before, after = arms * np.minimum(radius / np.linalg.norm(arms, axis=-1, keepdims=True), 0.47)
    curves = np.concatenate(corners + (1 - FILLET_STEPS) ** 2 * before + FILLET_STEPS**2 * after)
    return np.asarray(curves if closed else np.concatenate([line[:1], curves, line[-1:]]))


def curve(points: ArrayLike, rounds: int = 3) -> Floats:
    """A smooth line between the first and last point, by Chaikin's corner cutting."""
    line = np.asarray(points, float)
    for _ in range(rounds):
        cuts = np.stack([3 * line[:-1] + line[1:], line[:-1] + 3 * line[1:]], axis=1) / 4
        line = np.concatenate([line[:1], np.concatenate(cuts)[1:-1], line[-1:]])
    return line


def _triangles(grid: Indices) -> Indices:
    corners = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=-1)
    return np.reshape(corners[..., [0, 1, 2, 0, 2, 3]], (-1, 3))


def _surface(points: Floats, grid: Indices, material: Material) -> Part:
    """Joins the points that `grid` indexes, with u along its rows and v by distance along its columns."""
    rows, columns = grid.shape
    steps = np.linalg.norm(np.diff(points[grid], axis=0), axis=-1).mean(axis=1)
    uv = np.stack(np.meshgrid(np.linspace(0, 1, columns), np.r_[0, steps.cumsum()] / steps.sum()), axis=-1)
    faces = _triangles(grid)
    faces_uv = uv.reshape(-1, 2)[_triangles(np.arange(grid.size).reshape(rows, columns))]
    proper = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
    used, renumbered = np.unique(faces[proper], return_inverse=True)
    return Part(points[used], renumbered.reshape(-1, 3), material, faces_uv[proper])


def sheet(points: Floats, material: Material) -> Part:
    """An open surface through a (rows, columns, 3) grid."""
    rows, columns = points.shape[:2]
    return _surface(points.reshape(-1, 3), np.arange(rows * columns).reshape(rows, columns), material)


def skin(rings: Floats, material: Material) -> Part:
    """A surface through a (rings, sides, 3) stack of loops. One that has shrunk to a point closes it."""
    count, sides = rings.shape[:2]
    grid = np.arange(count * sides).reshape(count, sides)
    poles = np.ptp(rings, axis=1).max(axis=1) < 1e-9
    grid[poles] = grid[poles, :1]
    if np.abs(rings[0] - rings[-1]).max() < 1e-9:
        grid[-1] = grid[0]
    return _surface(rings.reshape(-1, 3), np.hstack([grid, grid[:, :1]]), material)


def loft(outline: Floats, profile: ArrayLike, material: Material) -> Part:
    """An anticlockwise outline, repeated at each (scale, z) of a profile that climbs the outside."""
    scales, heights = np.asarray(profile, float).T
    z = np.repeat(heights[:, None], len(outline), axis=1)
    return skin(np.dstack([scales[:, None, None] * outline, z]), material)


def lathe(profile: ArrayLike, material: Material, sides: int = 28, bevel: float = 0.0) -> Part:
    """A (radius, z) profile turned about Z. The middle of the texture faces −Y."""
    return loft(circle(sides, QUARTER), fillet(profile, bevel) if bevel else profile, material)


def cylinder(
    radius: float, bottom: float, top: float, material: Material, sides: int = 24, bevel: float = 0.0
) -> Part:
    return lathe([(0, bottom), (radius, bottom), (radius, top), (0, top)], material, sides, bevel)


def sleeve(radius: float, bottom: float, top: float, material: Material, sides: int = 28) -> Part:
    """An open cylinder, such as a label, that shows the whole texture."""
    return lathe([(radius, bottom), (radius, top)], material, sides)


def ellipsoid(radii: ArrayLike, material: Material, sides: int = 20) -> Part:
    meridian = circle(sides, -QUARTER)[: sides // 2 + 1]
    return place(lathe(meridian, material, sides), scale=radii)


def torus(radius: float, thickness: float, material: Material, sides: int = 24) -> Part:
    section = circle(10) * thickness + (radius, 0)
    return lathe(np.vstack([section, section[:1]]), material, sides)


def extrude(outline: ArrayLike, height: float, material: Material, bevel: float = 0.0) -> Part:
    """A slab on z = 0. The outline is anticlockwise, and all of it can be seen from the origin."""
    edge = np.asarray(outline, float)
    reach = np.abs(edge).max(axis=0)
    profile = np.array([(-reach.min(), 0), (0, 0), (0, height), (-reach.min(), height)])
    insets, heights = (fillet(profile, bevel) if bevel else profile).T
    scales = 1 + insets[:, None] / reach
    scales[[0, -1]] = 0
    z = np.repeat(heights[:, None], len(edge), axis=1)
    return projected(skin(np.dstack([scales[:, None] * edge, z]), material))


def box(size: ArrayLike, material: Material, bevel: float = 0.0, corner: float = 0.0) -> Part:
    """A box on z = 0. `corner` rounds the upright edges more than `bevel` does the others."""
    width, depth, height = np.asarray(size, float)
    outline = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (width / 2, depth / 2)
    if bevel or corner:
        outline = fillet(outline, max(bevel, corner), closed=True)
    return extrude(outline, height, material, bevel)


def tube(path: ArrayLike, radius: ArrayLike, material: Material, sides: int = 10) -> Part:
    """A round rod with flat ends. `radius` is one value, or several spread evenly over the path's points."""
    points = np.asarray(path, float)
    given = np.atleast_1d(np.asarray(radius, float))
    radii = np.interp(np.linspace(0, len(given) - 1, len(points)), np.arange(len(given)), given)
    tangents = unit(np.gradient(points, axis=0))
    # Each normal is carried on from the last, so that the rod does not twist.
    normals = np.empty_like(tangents)
    normal = np.eye(3)[np.abs(tangents[0]).argmin()]
    for index, tangent in enumerate(tangents):
        normal = normal - tangent * (normal @ tangent)
        normals[index] = normal = normal / (normal @ normal) ** 0.5
    frames = np.stack([normals, np.cross(tangents, normals)], axis=1)
    rings = points[:, None] + radii[:, None, None] * (circle(sides) @ frames)
    ends = np.repeat(points[[0, -1], None], sides, axis=1)
    return skin(np.concatenate([ends[:1], rings, ends[1:]]), material)


def projected(part: Part) -> Part:
    """The part with its whole texture on each side of its bounding box, upright and not mirrored."""
    corners = ((part.vertices - part.vertices.min(axis=0)) / np.ptp(part.vertices, axis=0) - 0.5)[part.faces]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    side = np.hstack([normals, -normals]).argmax(axis=1)
    right_and_up = np.array([(Y, Z), (-X, Z), (X, Y), (-Y, Z), (X, Z), (-X, Y)])[side]
    return replace(part, uv=corners @ right_and_up.transpose(0, 2, 1) + 0.5)


def lengthwise(part: Part) -> Part:
    """A turned part whose texture reads from its top to its bottom, as on a pen."""
    assert part.uv is not None
    return replace(part, uv=np.dstack([1 - part.uv[..., 1], part.uv[..., 0]]))


def place(part: Part, at: ArrayLike = 0.0, turn: ArrayLike = (0, 0, 0), scale: ArrayLike = 1.0) -> Part:
    """The part scaled, turned by a rotation vector, and then moved."""
    rotation, _ = cv2.Rodrigues(np.asarray(turn, float))
    return replace(part, vertices=(part.vertices * np.asarray(scale)) @ rotation.T + np.asarray(at))


def stand(model: Model, turn: ArrayLike = (0, 0, 0)) -> Model:
    """The model turned, and then set down on the origin."""
    turned = [place(part, turn=turn) for part in model]
    vertices = np.concatenate([part.vertices for part in turned])
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    return [place(part, -np.append((low + high)[:2] / 2, low[2])) for part in turned]


def lay(model: Model) -> Model:
    """A model that was built along Z, lying with its top toward −X."""
    return stand(model, -QUARTER * Y)


def repeat(part: Part, positions: ArrayLike) -> Part:
    """Copies of a part as one part."""
    offsets = np.asarray(positions, float)[:, None]
    starts = np.arange(len(offsets))[:, None, None] * len(part.vertices)
    uv = None if part.uv is None else np.tile(part.uv, (len(offsets), 1, 1))
    return Part(
        np.concatenate(part.vertices + offsets), np.concatenate(part.faces + starts), part.material, uv
    )
