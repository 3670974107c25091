"""What a planner needs to know about a model: its hull, its size and the ways in which it can rest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import ConvexHull

from assets.model import Floats, Indices
from assets.units import Axis


@dataclass(frozen=True, eq=False)
class Shape:
    """All in the model file's own coordinates."""

    hull: Floats
    centre: Floats
    """Of mass, taking the model for a thin shell, as open scans have no volume."""
    metres_per_unit: float
    up: Axis
    colours: Floats
    """A few sRGB samples of its surface. None of them where the model has no material."""
    parts: tuple[str, ...]

    @cached_property
    def extent(self) -> Floats:
        return np.asarray(np.ptp(self.hull, axis=0))

    @cached_property
    def longest(self) -> float:
        return float(self.extent.max())

    @cached_property
    def coarse_hull(self) -> Floats:
        """Some hundred of the hull's points: enough to roll and to collide."""
        directions = np.concatenate([sphere_directions(250), np.eye(3), -np.eye(3)])
        # Stretched to a cube, a long or flat thing gets points all round instead of only at its ends.
        rounded = self.hull / np.maximum(self.extent, self.longest * 1e-6)
        return np.asarray(self.hull[np.unique([(rounded @ each).argmax() for each in directions])])

    @cached_property
    def rests(self) -> tuple[Floats, Floats]:
        """The directions that can point down when it lies still, and the chance of each after a toss."""
        points = (self.coarse_hull - self.centre) / self.longest
        hull = ConvexHull(points, qhull_options="QJ")
        corners, normals = points[hull.simplices], hull.equations[:, :3]
        following, opposite = np.roll(corners, -1, axis=1), np.roll(corners, -2, axis=1)
        winding = np.sign(_dot(np.cross(following - corners, opposite - corners)[:, 0], normals))
        # How far inside each edge the centre's plumb line falls. Outside one, it topples over that edge.
        margin = _dot(np.cross(following, opposite), normals[:, None]) * winding[:, None]
        margin /= np.linalg.norm(opposite - following, axis=2) + 1e-12
        faces = np.arange(len(corners))
        ends_on = np.where(margin.min(axis=1) >= -1e-9, faces, hull.neighbors[faces, margin.argmin(axis=1)])
        for _ in range(10):
            ends_on = ends_on[ends_on]
        chance = np.bincount(ends_on, _solid_angles(corners), len(faces))
        return normals[chance > 0], chance[chance > 0] / chance.sum()


def measure_shape(
    vertices: Floats,
    faces: Indices,
    metres_per_unit: float,
    up: Axis,
    colours: Floats,
    parts: tuple[str, ...],
) -> Shape:
    centre = np.average(vertices[faces].mean(axis=1), axis=0, weights=face_areas(vertices, faces))
    # Joggling lets a flat model have a hull. It needs four points, which one triangle lacks.
    used = np.concatenate([used_vertices(vertices, faces), centre[None]])
    hull = used[ConvexHull(used - centre, qhull_options="QJ").vertices]
    return Shape(hull, centre, metres_per_unit, up, colours, parts)


def used_vertices(vertices: Floats, faces: Indices) -> Floats:
    """Scans often keep stray points that no face has."""
    return np.asarray(vertices[np.bincount(faces.ravel(), minlength=len(vertices)) > 0])


def face_areas(vertices: Floats, faces: Indices) -> Floats:
    first, second, third = (vertices[column] for column in faces.T)
    return np.asarray(np.linalg.norm(np.cross(second - first, third - first), axis=1) / 2)


def sphere_directions(count: int) -> Floats:
    """Evenly spread unit vectors, from the top down."""
    heights = 1 - (2 * np.arange(count) + 1) / count
    angles = np.arange(count) * np.pi * (3 - np.sqrt(5))
    radii = np.sqrt(1 - heights**2)
    return np.stack([radii * np.cos(angles), radii * np.sin(angles), heights], axis=1)


def _dot(first: Floats, second: Floats) -> Floats:
    return np.asarray((first * second).sum(axis=-1))


def _solid_angles(corners: Floats) -> Floats:
    a, b, c = (corners / (np.linalg.norm(corners, axis=2, keepdims=True) + 1e-12)).transpose(1, 0, 2)
    volume = np.abs(_dot(a, np.cross(b, c)))
    return np.asarray(2 * np.arctan2(volume, 1 + _dot(a, b) + _dot(b, c) + _dot(c, a)))
