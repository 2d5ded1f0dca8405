"""Rasterises triangles, lines and points into fragments, in batches."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scenec.arrays import Integers
from scenec.spatial.runs import concatenated_ranges

_BATCH_SIZE = 2**19  # The number of primitives, or of pixels, in one batch.
_FEW_POINTS = 100_000  # A cloud with fewer points is drawn with larger ones, or it would be too faint.

ScreenPoints = NDArray[np.float32]
"""An (n, 2) array of columns and rows, in which the centres of pixels are at integers."""


class Fragments(NamedTuple):
    """The pixels that a batch of triangles, lines or points covers."""

    columns: Integers
    rows: Integers
    vertices: Integers
    """A (k, n) array of the vertex indices of each fragment's primitive."""
    weights: NDArray[np.float32]
    """A (k, n) array of the barycentric weights of each fragment's vertices."""
    is_front: NDArray[np.bool_]

    def interpolate(self, values: np.ndarray) -> np.ndarray:
        """Interpolates per-vertex values, and returns one value for each fragment."""
        return np.asarray(np.einsum("kn,kn...->n...", self.weights, values[self.vertices]))

    def select(self, chosen: Integers) -> "Fragments":
        """Returns the fragments at these indices."""
        arrays: list[Any] = [array.take(chosen, axis=-1) for array in self]
        return Fragments(*arrays)


def fragments_of(points: ScreenPoints, primitives: Integers, side: int) -> Iterator[Fragments]:
    """Yields the fragments of (m, 3) triangles, (m, 2) lines or (m, 1) points, within a square image.

    Lines are two pixels wide, and points are two or four.
    """
    thickness = 4 if primitives.shape[1] == 1 and len(primitives) < _FEW_POINTS else 2
    for start in range(0, len(primitives), _BATCH_SIZE):
        chunk = np.ascontiguousarray(primitives[start : start + _BATCH_SIZE].T)
        x, y = points[:, 0][chunk], points[:, 1][chunk]
        columns, rows = (np.floor(axis.max(axis=0)) - np.ceil(axis.min(axis=0)) + 1 for axis in (x, y))
        is_in_view = np.all([(axis.max(axis=0) >= 0) & (axis.min(axis=0) < side) for axis in (x, y)], axis=0)
        costs = columns * rows if len(chunk) == 3 else thickness**2 * (np.maximum(columns, rows) + 2)
        seen = np.flatnonzero((costs > 0) & is_in_view)
        ends = np.flatnonzero(np.diff(costs[seen].cumsum(dtype=float) // _BATCH_SIZE)) + 1
        for batch in filter(len, np.split(seen, ends)):
            arguments = x[:, batch], y[:, batch], chunk[:, batch], side
            yield _rasterise_triangles(*arguments) if len(chunk) == 3 else _rasterise_lines(*arguments, thickness)


def _rasterise_triangles(x: np.ndarray, y: np.ndarray, vertices: Integers, side: int) -> Fragments:
    x, y = x.astype(float), y.astype(float)
    # Each vertex's barycentric weight is a x + b y + c.
    a, b = y[[1, 2, 0]] - y[[2, 0, 1]], x[[2, 0, 1]] - x[[1, 2, 0]]
    c = x[[1, 2, 0]] * y[[2, 0, 1]] - x[[2, 0, 1]] * y[[1, 2, 0]]
    areas = c.sum(axis=0)
    has_area = np.abs(areas) > 1e-9
    a, b, c = (coefficient / np.where(has_area, areas, 1) for coefficient in (a, b, c))
    tops = np.ceil(y.min(axis=0)).clip(0).astype(int)
    heights = (np.floor(y.max(axis=0)).clip(max=side - 1).astype(int) - tops + 1).clip(0) * has_area
    owners = np.arange(len(areas)).repeat(heights)
    rows = tops[owners] + concatenated_ranges(heights)
    slopes = a[:, owners]
    at_zero = b[:, owners] * rows + c[:, owners]
    crossings = -at_zero / np.where(slopes == 0, 1, slopes)
    lefts = np.ceil(np.where(slopes > 0, crossings, -np.inf).max(axis=0).clip(0, side) - 1e-6).astype(int)
    rights = np.floor(np.where(slopes < 0, crossings, np.inf).min(axis=0).clip(-1, side - 1) + 1e-6).astype(int)
    widths = (rights - lefts + 1).clip(0)
    along = concatenated_ranges(widths)
    starts = (at_zero + slopes * lefts).astype(np.float32).repeat(widths, axis=1)
    weights = starts + slopes.astype(np.float32).repeat(widths, axis=1) * along.astype(np.float32)
    owners = owners.repeat(widths)
    # Rows increase downwards, so a front face, which is anticlockwise, has a negative area.
    return Fragments(lefts.repeat(widths) + along, rows.repeat(widths), vertices[:, owners], weights, areas[owners] < 0)


def _rasterise_lines(x: np.ndarray, y: np.ndarray, vertices: Integers, side: int, thickness: int) -> Fragments:
    counts = np.ceil(np.maximum(np.ptp(x, axis=0), np.ptp(y, axis=0))).astype(int) + 1
    owners = np.arange(len(counts)).repeat(counts)
    along = (concatenated_ranges(counts) / (counts[owners] - 1).clip(1)).astype(np.float32)
    weights = np.stack([1 - along, along])[: len(vertices)]
    columns, rows = (np.floor((weights * axis[:, owners]).sum(axis=0)).astype(int) for axis in (x, y))
    down, across = np.indices((thickness, thickness)) + 1 - thickness // 2
    fragments = Fragments(
        np.add.outer(across, columns).ravel(),
        np.add.outer(down, rows).ravel(),
        np.tile(vertices[:, owners], thickness**2),
        np.tile(weights, thickness**2),
        np.ones(thickness**2 * len(owners), bool),
    )
    pixels = np.stack([fragments.columns, fragments.rows])
    return fragments.select(np.flatnonzero(((pixels >= 0) & (pixels < side)).all(axis=0)))
