"""Parses the flat index array of polygons into faces, and computes their normals and triangles."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scenec.arrays import Integers, Rows
from scenec.scene.model.polygons import Attribute
from scenec.spatial.vectors import normalize

# At a vertex, a face is smoothed with at most this many faces on each side. Otherwise a large fan would take hours.
_MAX_NEIGHBOURS = 128
_CORNERS_PER_CHUNK = 2**13


@dataclass(eq=False)
class Faces:
    """The faces or polylines in an index array with -1 separators, without those that have too few vertices.

    A *corner* is one use of a vertex by a face. Corners are numbered without the -1 separators and the omitted faces.
    """

    sizes: Integers
    """The number of corners of each face."""
    numbers: Integers
    """The index of each face among all the faces of the original array."""
    is_corner: NDArray[np.bool_]
    """Whether each element of the original array is a corner of a face that is kept."""
    points: Integers
    """The vertex index of each corner."""

    @classmethod
    def of(cls, corners: Integers, min_size: int) -> "Faces":
        """Parses a flat index array, keeping the faces that have at least `min_size` vertices."""
        is_corner = corners >= 0
        ends = (corners < 0).nonzero()[0]
        if len(corners) and is_corner[-1]:
            ends = np.append(ends, len(corners))
        sizes = ends.astype(np.int32)
        sizes[1:] -= sizes[:-1] + 1
        is_face = sizes >= min_size
        if is_face.all():
            return cls(sizes, np.arange(len(sizes), dtype=np.int32), is_corner, corners[is_corner])
        is_corner &= is_face.repeat(sizes + 1)[: len(corners)]
        return cls(sizes[is_face], np.flatnonzero(is_face[sizes > 0]), is_corner, corners[is_corner])

    @cached_property
    def starts(self) -> Integers:
        """The index of each face's first corner."""
        return np.cumsum(self.sizes, dtype=np.int32) - self.sizes

    @cached_property
    def owners(self) -> Integers:
        """The index of each corner's face."""
        return np.arange(len(self.sizes), dtype=np.int32).repeat(self.sizes)

    @cached_property
    def following(self) -> Integers:
        """The index of each corner's successor around its face."""
        following = np.arange(1, len(self.points) + 1, dtype=np.int32)
        following[self.starts + self.sizes - 1] = self.starts
        return following

    def indices_into(self, attribute: Attribute) -> Integers:
        """Returns, for each face corner, the index of its normal, colour or texture coordinate in an attribute.

        Raises IndexError if the attribute has too few indices.
        """
        indices = attribute.indices
        if attribute.by_face:
            return (self.numbers if indices is None else indices[self.numbers]).repeat(self.sizes)
        if indices is None:
            return self.points
        return indices[self.is_corner if len(indices) == len(self.is_corner) else np.flatnonzero(self.is_corner)]

    def segments(self) -> Integers:
        """Returns the (m, 2) corner indices of the line segments, treating each face as an open polyline."""
        first = np.flatnonzero(self.following > np.arange(len(self.points)))
        return np.column_stack([first, first + 1])

    def fans(self) -> Integers:
        """Returns the (m, 3) corner indices of a fan triangulation, which is correct for convex faces."""
        if len(self.points) == 3 * len(self.sizes):
            return np.arange(len(self.points), dtype=np.int32).reshape(-1, 3)
        hubs = self.starts.repeat(self.sizes - 2)
        second = np.arange(1, len(hubs) + 1) + 2 * np.arange(len(self.sizes)).repeat(self.sizes - 2)
        return np.column_stack([hubs, second, second + 1])

    def areas(self, points: Rows) -> Rows:
        """Returns each face's normal, scaled to twice its area. Concave and non-planar faces are supported."""
        corners = self.points.reshape(-1, 3) if len(self.points) == 3 * len(self.sizes) else self.points[self.fans()]
        a, b, c = points.take(corners.T, axis=0)
        areas = _cross(b - a, c - a)
        if len(areas) == len(self.sizes):
            return areas
        return np.add.reduceat(areas, self.starts - 2 * np.arange(len(self.sizes)))

    def triangles(self, points: Rows) -> Integers:
        """Returns the (m, 3) corner indices of a triangulation that also supports concave faces."""
        if len(self.points) == 3 * len(self.sizes):
            return self.fans()
        positions = points[self.points]
        normals = self.areas(points)
        edges = positions[self.following] - positions
        convexity = np.einsum("ij,ij->i", _cross(edges, edges[self.following]), normals[self.owners])
        # A repeated vertex hides the angle there, so such a face is treated as concave.
        is_concave = np.logical_or.reduceat((convexity < 0) | ~edges.any(axis=1), self.starts) & (self.sizes > 3)
        parts = [self.fans()[~is_concave.repeat(self.sizes - 2)]]
        for start, size, normal in zip(
            self.starts[is_concave], self.sizes[is_concave], normals[is_concave], strict=True
        ):
            axis = int(np.abs(normal).argmax())
            flat = positions[start : start + size, [(axis + 1) % 3, (axis + 2) % 3][:: 1 if normal[axis] > 0 else -1]]
            parts.append(start + triangulate_polygon(flat, [size]))
        return np.concatenate(parts)

    def creased_normals(self, points: Rows, crease_angle: float) -> Rows:
        """Returns each corner's normal, averaged over the faces at its vertex that are within the crease angle."""
        areas = self.areas(points).astype(float, copy=False).T
        normals = (areas / np.maximum(np.sqrt((areas * areas).sum(axis=0)), 1e-300)).astype(np.float32)
        if crease_angle <= 0 and normals.any(axis=0).all():
            return np.asarray(normals.T.repeat(self.sizes, axis=0))
        order = self.points.argsort(kind="stable")
        # The shape is (3, corners), because NumPy is slow on short rows.
        by_corner = normals.take(self.owners[order], axis=1)
        in_order = self.points[order]
        ends = np.concatenate([(in_order[1:] != in_order[:-1]).nonzero()[0] + 1, [len(order)]])
        counts = ends.copy()
        counts[1:] -= ends[:-1]
        if crease_angle >= np.pi - 0.01:
            sums = np.add.reduceat(by_corner, ends - counts, axis=1).repeat(counts, axis=1)
        else:
            first, last = (ends - counts).repeat(counts), ends.repeat(counts)
            if counts.max() > _MAX_NEIGHBOURS:
                numbers = np.arange(len(order))
                first = np.maximum(first, numbers - _MAX_NEIGHBOURS)
                last = np.minimum(last, numbers + _MAX_NEIGHBOURS)
            chunks = [np.s_[start : start + _CORNERS_PER_CHUNK] for start in range(0, len(order), _CORNERS_PER_CHUNK)]
            min_cosine = min(math.cos(max(crease_angle, 0)), 1 - 1e-6)
            sums = np.hstack(
                [
                    _smooth_sums(by_corner[:, chunk], by_corner, first[chunk], last[chunk], min_cosine)
                    for chunk in chunks
                ]
            )
        sums += by_corner * np.float32(1e-4)  # This avoids a zero sum where faces lie back to back.
        result = np.empty((len(order), 3), np.float32)
        result[order] = sums.T
        return normalize(result)


def _smooth_sums(targets: Rows, normals: Rows, first: Integers, last: Integers, min_cosine: float) -> Rows:
    """Sums, for each face corner, the normals of the faces at its vertex that are within the crease angle.

    `targets` has each corner's own face normal as a column. Its neighbours are the columns `first:last` of `normals`.
    """
    counts = last - first
    ends = counts.cumsum()
    starts = ends - counts
    others = normals.take(np.arange(ends[-1]) + (first - starts).repeat(counts), axis=1)
    products = targets.repeat(counts, axis=1)
    products *= others
    others *= products[0] + products[1] + products[2] > min_cosine
    return np.add.reduceat(others, starts, axis=1)


def triangulate_polygon(outline: Rows, ring_ends: list[int]) -> Integers:
    """Returns (m, 3) anticlockwise triangles for a 2D polygon.

    Its first ring is the exterior, and the others are holes.
    """
    from mapbox_earcut import triangulate_float64

    flat = np.ascontiguousarray(outline, np.float64)
    triangles = triangulate_float64(flat, np.array(ring_ends, np.uint32)).reshape(-1, 3).astype(np.intp)
    (ax, ay), (bx, by), (cx, cy) = flat[triangles].transpose(1, 2, 0)
    return triangles[:, ::-1] if np.sum((bx - ax) * (cy - ay) - (by - ay) * (cx - ax)) < 0 else triangles


def _cross(a: Rows, b: Rows) -> Rows:
    """Computes cross products, several times faster than `np.cross` for the small shapes of most files."""
    ax, ay, az = a.T
    bx, by, bz = b.T
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx]).T
