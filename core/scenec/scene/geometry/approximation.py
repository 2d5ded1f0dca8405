"""Approximates terrain by a TIN within an error bound, and measures a TIN's distance from the samples."""

from collections.abc import Iterator

import numpy as np

from scenec.arrays import Floats, Integers
from scenec.scene.geometry.tin import Tin, approximate_tin
from scenec.scene.model.height_field import HeightGrid, Surface
from scenec.spatial.runs import concatenated_ranges

_SAMPLES_PER_CHUNK = 2**16
_INITIAL_ERROR_FRACTION = 0.97  # The first triangulation aims for this fraction of the allowed error.


def triangulate(
    surface: Surface, heights: HeightGrid, rows: range, columns: range, max_error: float, *, keep_edges: bool = False
) -> tuple[Tin, float]:
    """Builds a TIN that is within `max_error` metres of height of every sample in a window of a surface.

    Returns the TIN and its actual maximum error, in scene units. The first triangulation only estimates a planet's
    curvature, so each triangle that exceeds the bound is then split at its worst sample.
    """
    initial = approximate_tin(
        surface, heights, np.array(rows), np.array(columns), max_error * _INITIAL_ERROR_FRACTION, keep_edges=keep_edges
    )
    points = _sample_positions(surface, heights, rows, columns)
    allowed = (max_error * surface.exaggeration) ** 2
    vertices = (initial.rows - rows.start) * len(columns) + initial.columns - columns.start
    is_vertex = np.zeros(len(points), bool)
    is_vertex[vertices] = True
    unchecked = vertices[initial.triangles]
    accepted = [np.empty((0, 3), int)]
    error = 0.0
    while len(unchecked):
        planes = _TrianglePlanes(*np.divmod(unchecked, len(columns)), points[unchecked])
        owners, samples, squares = planes.squared_errors(points, range(len(rows)), range(len(columns)))
        squares[is_vertex[samples]] = 0
        far = np.flatnonzero(squares > allowed)  # The triangle's nearest point may be closer than this.
        squares[far] = _squared_distances_to_triangles(points[samples[far]], points[unchecked[owners[far]].T])
        far = far[squares[far] > allowed]
        far = far[np.argsort(-squares[far], kind="stable")]
        failed, worst = np.unique(owners[far], return_index=True)
        added, firsts = np.unique(samples[far[worst]], return_index=True)
        is_vertex[added] = True
        is_accepted = ~np.isin(np.arange(len(unchecked)), failed)
        error = max(error, np.nanmax(squares[is_accepted[owners]], initial=0))
        accepted.append(unchecked[is_accepted])
        thirds = [np.column_stack([unchecked[failed[firsts]][:, side], added]) for side in ([0, 1], [1, 2], [2, 0])]
        unchecked = np.concatenate([*thirds, unchecked[np.delete(failed, firsts)]])
    down, across = np.divmod(np.flatnonzero(is_vertex), len(columns))
    triangles = (is_vertex.cumsum() - 1)[np.concatenate(accepted)]
    return Tin(down + rows.start, across + columns.start, triangles), float(np.sqrt(error))


def approximation_errors(
    surface: Surface, heights: HeightGrid, tin: Tin, rows: range, columns: range
) -> Iterator[tuple[Floats, Floats]]:
    """Yields, for each strip of rows, the samples' positions and their distances from a TIN.

    A distance is measured to the TIN's point at the same row and column. A hole has NaN for its position and its
    distance, and a sample that no triangle covers has NaN for its distance.
    """
    corners = surface.points(tin.rows, tin.columns, heights[tin.rows, tin.columns])[tin.triangles]
    planes = _TrianglePlanes(tin.rows[tin.triangles], tin.columns[tin.triangles], corners)
    count = max(1, _SAMPLES_PER_CHUNK // len(columns))
    for start in range(0, len(rows), count):
        strip = rows[start : start + count]
        points = _sample_positions(surface, heights, strip, columns)
        _, samples, squares = planes.squared_errors(points, strip, columns)
        squared_errors = np.full(len(points), np.nan)
        squared_errors[samples] = squares
        yield points, np.sqrt(squared_errors)


def _sample_positions(surface: Surface, heights: HeightGrid, rows: range, columns: range) -> Floats:
    known = heights[rows.start : rows.stop, columns.start : columns.stop]
    return surface.points(np.arange(rows.start, rows.stop)[:, None], np.array(columns), known).reshape(-1, 3)


class _TrianglePlanes:
    """Represents each triangle of a TIN as a linear map from a grid's row and column to a 3D position."""

    def __init__(self, rows: Integers, columns: Integers, corners: Floats) -> None:
        order = np.argsort(rows, axis=1).T + 3 * np.arange(len(rows))
        self._y = y = rows.take(order).astype(float)
        self._x = x = columns.take(order).astype(float)
        self._first, second, third = corners.reshape(-1, 3).T.take(order, axis=1).swapaxes(0, 1)
        b, c = second - self._first, third - self._first
        bx, cx = x[1:] - x[0]
        by, cy = y[1:] - y[0]
        is_line = bx * cy == cx * by
        area = np.where(is_line, 1, bx * cy - cx * by)
        self._across = (b * cy - c * by) / area
        self._down = (c * bx - b * cx) / area
        self._bottoms = np.where(is_line, -1, y[2])

    def squared_errors(self, points: Floats, rows: range, columns: range) -> tuple[Integers, Integers, Floats]:
        """Measures the error of a TIN at each grid sample that one of its triangles covers.

        Returns the triangle's index, the sample's index and the squared distance between them, as three arrays.
        """
        owners, row, first, lengths = self._scanlines(rows)
        before = lengths.cumsum() - lengths
        # The steps continue across all scanlines, so `before` is subtracted from the start of each.
        steps = np.arange(lengths.sum())
        samples = ((row - rows.start) * len(columns) + first - columns.start - before).repeat(lengths) + steps
        steps = steps.astype(float)
        right = first - before - self._x[0].take(owners)
        below = row - self._y[0].take(owners)
        squares = np.zeros(len(samples))
        for axis in range(3):  # One axis at a time is twice as fast as (n, 3) arrays.
            across = self._across[axis].take(owners)
            starts = self._first[axis].take(owners) + across * right + self._down[axis].take(owners) * below
            errors = across.repeat(lengths)
            errors *= steps
            errors += starts.repeat(lengths)
            errors -= points[:, axis].take(samples)
            squares += np.square(errors, out=errors)
        return owners.repeat(lengths), samples, squares

    def _scanlines(self, rows: range) -> tuple[Integers, Integers, Integers, Integers]:
        """Rasterises the triangles into horizontal spans of grid samples, one for each row that a triangle crosses.

        Returns the triangle index, the row, the first column and the length of each span.
        """
        tops = self._y[0].clip(rows.start).astype(int)
        counts = (self._bottoms.clip(max=rows.stop - 1).astype(int) - tops + 1).clip(0)
        owners = np.arange(len(counts)).repeat(counts)
        row = tops[owners] + concatenated_ranges(counts)
        x0, x1, x2 = self._x.take(owners, 1)
        y0, y1, y2 = self._y.take(owners, 1)
        long = x0 + (x2 - x0) * (row - y0) / (y2 - y0)
        short = x1 + (row - y1) * np.where(row < y1, (x1 - x0) / (y1 - y0).clip(1), (x2 - x1) / (y2 - y1).clip(1))
        first = np.ceil(np.minimum(long, short) - 1e-7)
        last = np.floor(np.maximum(long, short) + 1e-7)
        return owners, row, first.astype(int), (last - first + 1).astype(int)


def _squared_distances_to_triangles(points: Floats, corners: Floats) -> Floats:
    """Returns the squared distance from each of n points to its triangle. `corners` has the shape (3, n, 3)."""
    sides = corners[[1, 2, 0]] - corners
    offsets = points - corners
    fractions = (np.vecdot(offsets, sides) / np.vecdot(sides, sides).clip(1e-100)).clip(0, 1)
    to_sides = ((offsets - fractions[..., None] * sides) ** 2).sum(axis=2).min(axis=0)
    normals = np.cross(sides[0], sides[1])
    is_over = (np.vecdot(np.cross(sides, offsets), normals) > 0).all(axis=0)
    to_plane = np.vecdot(offsets[0], normals) ** 2 / np.vecdot(normals, normals).clip(1e-100)
    return np.asarray(np.where(is_over, to_plane, to_sides))
