"""Triangulates scattered points, and decides from their local density which triangles are ground and which are gaps."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import Delaunay, KDTree

from scenec.arrays import Floats, Integers
from scenec.errors import InputError
from scenec.spatial.boxes import bounding_box

MAX_TRIANGULATED = 200_000  # points; with more, Qhull would dominate the running time

_NEIGHBOURS = 24  # points, over which the local density is measured
_TRACK_NEIGHBOURS = 64
_TRACK_WIDTH = 0.25  # as a fraction of the length that those neighbours occupy
_TRACK_GAP_RATIO = 3  # between the gaps on its two sides
_OPPOSITE = -0.5  # the cosine of the angle beyond which two directions count as opposite
_SAMPLE_SIZE = 30_000
_PATCHES = 15
_BIN_SIZE = 2.5  # point spacings, so that few bins are empty by chance
_BIN_RADIUS = 0.75  # The usual gap radius, in bins, among points that were thinned to one per bin.
_MAX_EDGE = 8  # times the local gap radius; a triangle with a longer edge spans a hole
_MARGIN = 1.5  # The ground extends this many point spacings beyond the outermost points.
_BORDER_MARGIN = 4  # It extends this far to reach the grid's border, so that a rectangular survey has straight edges.
_FRAME = 10 * np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])  # times the survey's size

Mask = NDArray[np.bool_]


def point_spacings(positions: Floats, path: Path) -> tuple[float, float]:
    """Returns the spacing of (n, 2) positions where they are densest, and their median spacing."""
    sample, fraction = _sample(positions)
    sample = np.unique(sample, axis=0)
    spread = np.linalg.svd(sample - sample.mean(axis=0), compute_uv=False) if len(sample) > 2 else (0, 0)
    if not spread[1] > 1e-6 * spread[0]:
        raise InputError("the points lie on one line, so they do not define a surface", path)
    spacings, _ = _local_spacings(KDTree(sample))
    # In a small survey, most points are near the edge, where the local estimate is too large.
    overall = np.sqrt(np.ptp(sample, axis=0).prod() / len(sample))
    finest, median = np.minimum(np.quantile(spacings, (0.1, 0.5)), overall) * np.sqrt(fraction)
    return float(finest), float(median)


def _local_spacings(tree: KDTree) -> tuple[Floats, Integers]:
    """Returns the square root of the area per point around each point, and the indices of its nearest points."""
    count = min(_NEIGHBOURS, tree.n - 1)
    distances, nearest = tree.query(tree.data, range(1, count + 2))
    return distances[:, -1] * np.sqrt(np.pi / max(count, 1)), nearest


def _sample(positions: Floats) -> tuple[Floats, float]:
    """Returns points from a few random patches of a point cloud, and the fraction of the patches' points kept."""
    if len(positions) <= _SAMPLE_SIZE:
        return positions, 1
    generator = np.random.default_rng(0)
    count = int(np.sqrt(len(positions) / _SAMPLE_SIZE * _PATCHES))
    patches = np.zeros(len(positions), np.int32)
    for axis in positions.T:
        patches = patches * count + ((axis - axis.min()) * (0.999 * count / (np.ptp(axis) or 1))).astype(np.int32)
    chosen = np.flatnonzero(np.isin(patches, generator.choice(patches, _PATCHES)))
    kept = generator.permutation(chosen)[: 2 * _SAMPLE_SIZE]
    return positions[kept], len(kept) / len(chosen)


class Located(NamedTuple):
    """Classifies positions as inside the area that a point cloud's TIN covers, in its margin, or in a dense part."""

    is_inside: Mask
    """Whether each position is in a triangle of surveyed ground, as opposed to a gap."""
    is_in_margin: Mask
    """Whether each is outside those triangles, but close enough to a point to be ground."""
    is_dense: Mask
    """Whether each is among points that were not triangulated."""


class SurveyTin:
    """A triangulated irregular network (TIN) of a survey's points.

    Of a large survey, only the sparse parts and the rims of the dense parts are triangulated. The triangles that span
    a dense part are ground, but do not follow its heights.
    """

    def __init__(self, points: Floats, spacing: float) -> None:
        """Triangulates (n, 3) points, or (n, 2) ones if no heights are needed. `spacing` is their median spacing."""
        bins = _Bins(points[:, :2], spacing) if len(points) > MAX_TRIANGULATED else None
        points = points[bins.rim_points] if bins else points
        points = points[np.unique(points[:, 0] + 1j * points[:, 1], return_index=True)[1]]
        self._heights = points[:, -1]
        low, high = bounding_box(points[:, :2])
        self._origin = (low + high) / 2
        self._tree = KDTree(points[:, :2] - self._origin)
        # A distant frame makes the outside a gap like any other.
        self._delaunay = Delaunay(np.concatenate([self._tree.data, _FRAME * (high - low).max()]))
        triangles = self._delaunay.simplices
        corners = self._delaunay.points[triangles]
        centres = _circumcentres(corners)
        self._is_in_hull = (triangles < len(points)).all(axis=1)
        self._is_dense = bins.is_interior(centres + self._origin) if bins else np.zeros(len(triangles), bool)

        spacings, nearest = _local_spacings(self._tree)
        poles, opposite = (values[: len(points)] for values in _poles(triangles, centres[:, None] - corners))
        if bins:
            is_backed = bins.touches_interior(points[:, :2])
            opposite[is_backed] = _BIN_RADIUS * bins.size
            poles[is_backed] = (_BIN_RADIUS * bins.size, 0)
        widest = np.hypot(*poles.T)
        # A point on a shore has a wide gap on one side only, and most points near it have none. A point in a sparse
        # area or on a survey line has gaps on both sides, and so do the points near it.
        radii = np.maximum(opposite, np.median(widest[nearest], axis=1))
        on_shore = np.flatnonzero(widest > _MAX_EDGE / 2 * radii)
        on_track = on_shore[self._is_on_track(on_shore, poles)]
        radii[on_track] = widest[on_track]
        radii = self._second_largest_adjacent(radii)
        longest = np.linalg.norm(corners - corners[:, [1, 2, 0]], axis=2).max(axis=1)
        self._is_ground = self._is_in_hull & (self._is_dense | (longest <= _MAX_EDGE * radii[triangles].max(axis=1)))
        self._spacings = np.minimum(spacings, radii[: len(points)])
        self._reach = max(longest[self._is_ground].max(initial=0), _BORDER_MARGIN * self._spacings.max())

    def _is_on_track(self, vertices: Integers, poles: Floats) -> Mask:
        """Returns whether each vertex is in a narrow strip of points, with gaps of a similar width on both sides.

        This recognises a survey track that is a few points wide, because its positions are noisy.
        """
        _, nearest = self._tree.query(self._tree.data[vertices], range(1, min(_TRACK_NEIGHBOURS, self._tree.n) + 1))
        own, others = poles[vertices, None], poles[nearest]
        radius, radii = np.linalg.norm(own, axis=2), np.linalg.norm(others, axis=2)
        is_opposite = (own * others).sum(axis=2) < _OPPOSITE * radius * radii
        is_similar = np.maximum(radii, radius) < _TRACK_GAP_RATIO * np.minimum(radii, radius)
        band = self._tree.data[nearest]
        length, width = np.linalg.svd(band - band.mean(axis=1, keepdims=True), compute_uv=False).T
        return np.asarray((is_opposite & is_similar).any(axis=1) & (width < _TRACK_WIDTH * length))

    def _second_largest_adjacent(self, values: Floats) -> Floats:
        """Returns, for each vertex, the second largest of the values at its neighbours in the triangulation.

        Ignoring the largest prevents one isolated point from making a gap in the survey count as ground.
        """
        starts, neighbours = self._delaunay.vertex_neighbor_vertices
        owners = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        adjacent = np.append(values, np.zeros(len(_FRAME)))[neighbours]
        result = np.zeros(len(starts) - 1)
        for _ in range(2):
            result[:] = 0
            np.maximum.at(result, owners, adjacent)
            largest = np.flatnonzero(adjacent == result[owners])
            adjacent[largest[np.diff(owners[largest], prepend=-1) > 0]] = 0
        return result

    def ground_area(self) -> float:
        """Returns the total area of the triangles that cover surveyed ground, as opposed to gaps in the survey."""
        corners = self._delaunay.points[self._delaunay.simplices[self._is_ground]]
        return float(np.abs(_cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])).sum() / 2)

    def ground_boxes(self) -> tuple[Floats, Floats]:
        """Returns the minimum and maximum corners of boxes that together cover the surveyed ground and its margin."""
        corners = self._delaunay.points[self._delaunay.simplices[self._is_ground]]
        reach = _BORDER_MARGIN * self._spacings[:, None]
        low = np.concatenate([corners.min(axis=1), self._tree.data - reach])
        high = np.concatenate([corners.max(axis=1), self._tree.data + reach])
        return low + self._origin, high + self._origin

    def contains(self, positions: Floats) -> Mask:
        """Returns whether each of the (n, 2) positions is in a triangle of surveyed ground, as opposed to a gap."""
        triangles = self._delaunay.find_simplex(positions - self._origin)
        return np.asarray(self._is_ground[triangles] & (triangles >= 0))

    def locate(self, positions: Floats, cell: float, border: Floats) -> Located:
        """Finds which (n, 2) positions of a raster are on surveyed ground, or in the margin around it.

        `cell` is the raster's cell size, and `border` has its minimum and maximum corners.
        """
        positions = positions - self._origin
        distances, nearest = self._tree.query(positions, distance_upper_bound=max(self._reach, 2 * cell))
        is_near = np.isfinite(distances)
        triangles = np.full(len(positions), -1)
        triangles[is_near] = self._delaunay.find_simplex(positions[is_near])
        is_inside = self._is_ground[triangles] & (triangles >= 0)
        outside = np.flatnonzero(is_near & ~is_inside)
        distances, nearest = distances[outside], nearest[outside]
        reach = _BORDER_MARGIN * self._spacings[nearest]
        away = (positions[outside] - self._tree.data[nearest]) * (reach / np.maximum(distances, cell))[:, None]
        beyond = self._tree.data[nearest] + away + self._origin
        meets_border = (distances <= reach) & ((beyond < border[0]) | (beyond > border[1])).any(axis=1)
        is_in_margin = np.zeros(len(positions), bool)
        is_in_margin[outside] = meets_border | (distances <= np.maximum(_MARGIN * self._spacings[nearest], cell))
        return Located(is_inside, is_in_margin, is_inside & self._is_dense[triangles])

    def heights_at(self, positions: Floats, is_in_margin: Mask) -> Floats:
        """Interpolates heights at (n, 2) positions: linearly in the TIN, and by inverse distance weighting outside.

        The positions in `is_in_margin` count as outside.
        """
        positions = positions - self._origin
        triangles = self._delaunay.find_simplex(positions)
        is_linear = self._is_in_hull[triangles] & (triangles >= 0) & ~is_in_margin
        heights = np.empty(len(positions))
        transforms = self._delaunay.transform[triangles[is_linear]]
        weights = np.einsum("nij,nj->ni", transforms[:, :2], positions[is_linear] - transforms[:, 2])
        corners = self._heights[self._delaunay.simplices[triangles[is_linear]]]
        heights[is_linear] = corners[:, 2] + np.einsum("ni,ni->n", weights, corners[:, :2] - corners[:, 2:])
        distances, nearest = self._tree.query(positions[~is_linear], 3)
        weights = 1 / np.maximum(distances, 1e-12) ** 4
        heights[~is_linear] = (weights * self._heights[nearest]).sum(axis=1) / weights.sum(axis=1)
        return heights


def _cross(first: Floats, second: Floats) -> Floats:
    return np.asarray(first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0])


def _circumcentres(corners: Floats) -> Floats:
    """Returns the circumcentre of each triangle, or the first corner of one that has no area."""
    a, b = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    turned = (a**2).sum(axis=1)[:, None] * b - (b**2).sum(axis=1)[:, None] * a
    area = _cross(a, b)
    return np.asarray(corners[:, 0] + turned[:, ::-1] * (1, -1) / np.where(area, 2 * area, np.inf)[:, None])


def _poles(triangles: Integers, to_centres: Floats) -> tuple[Floats, Floats]:
    """Returns the vector to each vertex's Voronoi pole, and the radius of the widest empty circle opposite the pole.

    The pole is the centre of the widest empty circle through the vertex. `to_centres` has the vector from each corner
    of each triangle to the triangle's circumcentre.
    """
    vertices, vectors = triangles.ravel(), to_centres.reshape(-1, 2)
    radii = np.hypot(*vectors.T)
    widest, opposite = np.zeros((2, vertices.max() + 1))
    np.maximum.at(widest, vertices, radii)
    poles = np.zeros((len(widest), 2))
    is_pole = radii == widest[vertices]
    poles[vertices[is_pole]] = vectors[is_pole]
    is_opposite = np.einsum("ni,ni->n", vectors, poles[vertices]) < _OPPOSITE * radii * widest[vertices]
    np.maximum.at(opposite, vertices[is_opposite], radii[is_opposite])
    return poles, opposite


class _Bins:
    """Sorts points into square bins, to find the rim of the area that they cover.

    An occupied bin is interior if the eight around it are occupied too, and is otherwise on a rim.
    """

    def __init__(self, positions: Floats, spacing: float) -> None:
        self._box = bounding_box(positions)
        self.size = _BIN_SIZE * spacing
        while True:
            self._stride = int((self._box[1, 1] - self._box[0, 1]) / self.size) + 5
            self._around = np.add.outer(np.arange(-1, 2) * self._stride, np.arange(-1, 2)).ravel()
            keys = self._keys(positions)
            occupied = np.sort(keys)
            occupied = occupied[np.diff(occupied, prepend=-1) > 0]
            is_interior = np.all([np.isin(occupied + step, occupied) for step in self._around], axis=0)
            if np.count_nonzero(~is_interior) <= MAX_TRIANGULATED:
                break
            self.size *= 2
        self._interior = occupied[is_interior]
        on_rim = np.flatnonzero(np.isin(keys, occupied[~is_interior]))
        self.rim_points = on_rim[np.unique(keys[on_rim], return_index=True)[1]]
        """The index of one point in each bin on a rim."""

    def _keys(self, positions: Floats) -> Integers:
        x, y = (((positions[:, axis] - self._box[0, axis]) / self.size + 2).astype(np.int64) for axis in (0, 1))
        return np.asarray(x * self._stride + y)

    def is_interior(self, positions: Floats) -> Mask:
        return np.isin(self._keys(positions.clip(*self._box)), self._interior)

    def touches_interior(self, positions: Floats) -> Mask:
        return np.asarray(np.isin(self._keys(positions)[:, None] + self._around, self._interior).any(axis=1))
