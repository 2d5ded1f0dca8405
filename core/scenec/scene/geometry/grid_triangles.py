"""Triangulates a grid of heights, leaving its holes (NaN) open.

Both public functions return the flat indices of the samples used, and upward-facing triangles that index that list.
"""

import numpy as np
from numpy.typing import NDArray

from scenec.spatial.runs import concatenated_ranges

Indices = NDArray[np.uint32]
Mask = NDArray[np.bool_]

# The (row, column) offsets of a cell's corners, anticlockwise from above.
_CORNERS = ((0, 0), (1, 0), (1, 1), (0, 1))
_SPIKE_HEIGHT = 1e6  # A multiple of the terrain's relief.


def every_triangle(heights: NDArray[np.float32]) -> tuple[Indices, Indices]:
    """Triangulates at full resolution: two triangles for each cell with four heights, and one for each with three."""
    known = ~np.isnan(heights)
    corners = _at_corners(known)
    triangles = _cell_triangles(np.logical_and.reduce(corners), [0, 1, 3, 1, 2, 3])
    if known.all():
        return np.arange(heights.size, dtype=np.uint32), triangles
    return _renumbered(np.concatenate([triangles, _half_cells(corners)]), heights.size)


def fewest_triangles(
    heights: NDArray[np.float32], max_error: float, *, keep_edges: bool = False
) -> tuple[Indices, Indices]:
    """Triangulates a grid of heights with few triangles, staying within `max_error` of every sample.

    The triangles cover the same area as those of `every_triangle`. With `keep_edges`, every sample on the grid's border
    is a vertex, so that adjacent tiles meet without cracks.
    """
    known = ~np.isnan(heights)
    if known.all() and not keep_edges:
        del known
        return _delatin(heights, max_error)
    corners = _at_corners(known)
    complete_cells = np.logical_and.reduce(corners)
    triangles = _triangulate_with_spikes(heights, complete_cells, max_error, keep_edges)
    rows, columns = np.divmod(triangles, np.uint32(heights.shape[1]))
    inside = complete_cells[rows.sum(axis=1, dtype=np.uint32) // 3, columns.sum(axis=1, dtype=np.uint32) // 3]
    del rows, columns
    return _renumbered(np.concatenate([triangles[inside], _half_cells(corners)]), heights.size)


def _triangulate_with_spikes(
    heights: NDArray[np.float32], complete_cells: Mask, max_error: float, keep_edges: bool
) -> Indices:
    """Triangulates a grid so that no triangle crosses the rim of a hole, and returns triangles of sample indices.

    Delatin does not support holes, so they are flattened and each sample on a rim is raised to a spike. Delatin must
    put a vertex on every spike, and a Delaunay triangulation connects neighbouring samples, so no triangle crosses a
    rim. A triangle that touches a spike can cover other samples only along the opposite edge, so the error bound still
    applies when the rim's true heights are restored.
    """
    low, high = np.nanmin(heights), np.nanmax(heights)
    on_ground = np.logical_or.reduce(_at_corners(np.pad(complete_cells, 1)))
    borders_hole = np.logical_or.reduce(_at_corners(np.pad(~complete_cells, 1, constant_values=keep_edges)))
    spiked: NDArray[np.float32] = np.where(on_ground, heights - low, np.float32(0))
    rim = np.flatnonzero(on_ground & borders_hole)
    # Spikes of equal height would be inserted in order, in quadratic time. The fixed seed keeps the result repeatable.
    random = np.random.default_rng(0)
    while True:
        spiked.flat[rim] = random.uniform(1, 2, len(rim)) * _SPIKE_HEIGHT * (high - low + max_error)
        samples, triangles = _delatin(spiked, max_error)
        if np.isin(rim, samples).all():  # A triangle passes through a spike's tip about once in a million.
            return _subdivide_inaccurate_edges(samples[triangles], spiked, on_ground & borders_hole, max_error)


def _subdivide_inaccurate_edges(
    triangles: Indices, heights: NDArray[np.float32], is_spike: Mask, max_error: float
) -> Indices:
    """Splits each triangle that has one spike, at every sample on its opposite edge, if that edge exceeds `max_error`.

    A spike is a sample that `_triangulate_with_spikes` raised to force a vertex there. Next to a spike, Delatin's
    rounding can hide such an error.
    """
    spikes = is_spike.ravel()[triangles]
    suspects = np.flatnonzero(spikes.sum(axis=1) == 1)
    from_spike = (spikes[suspects].argmax(axis=1)[:, None] + (0, 1, 2)) % 3
    tips, starts, ends = np.take_along_axis(triangles[suspects], from_spike, axis=1).astype(int).T
    counts = np.gcd(*np.subtract(np.divmod(ends, heights.shape[1]), np.divmod(starts, heights.shape[1])))
    edges = np.arange(len(counts)).repeat(counts)
    along = concatenated_ranges(counts)
    strides = ((ends - starts) // counts)[edges]
    samples = starts[edges] + along * strides
    flat = heights.ravel()
    interpolated = (flat[starts[edges]] * (counts[edges] - along) + flat[ends[edges]] * along) / counts[edges]
    is_wrong = np.bincount(edges, np.abs(interpolated - flat[samples]) > max_error, len(counts)) > 0
    fans = np.column_stack([tips[edges], samples, samples + strides])[is_wrong[edges]]
    return np.concatenate([np.delete(triangles, suspects[is_wrong], axis=0), fans.astype(np.uint32)])


def _delatin(heights: NDArray[np.float32], max_error: float) -> tuple[Indices, Indices]:
    from pydelatin import Delatin

    # Delatin works in single precision: leave room for its rounding.
    result = Delatin(heights, max_error=max_error * (1 - 1e-4))
    vertices, triangles = result.vertices, result.triangles
    del result
    rows = heights.shape[0] - 1 - vertices[:, 1].astype(np.uint32)  # Delatin's y starts at the last row.
    return rows * np.uint32(heights.shape[1]) + vertices[:, 0].astype(np.uint32), triangles


def _at_corners(grid: Mask) -> list[Mask]:
    """Returns four views of a grid of samples, each with the value at one of the four corners of every cell."""
    rows, columns = grid.shape
    return [grid[row : rows - 1 + row, column : columns - 1 + column] for row, column in _CORNERS]


def _cell_triangles(cells: Mask, corners: list[int]) -> Indices:
    """Returns the triangles, as sample indices, of each grid cell that the mask `cells` selects.

    `corners` has three indices into `_CORNERS` for each triangle of a cell.
    """
    first = np.flatnonzero(np.pad(cells, ((0, 0), (0, 1)))).astype(np.uint32)
    offsets = np.array([row * (cells.shape[1] + 1) + column for row, column in _CORNERS], np.uint32)
    return (first[:, None] + offsets[corners]).reshape(-1, 3)


def _half_cells(corners: list[Mask]) -> Indices:
    """Returns one triangle for each grid cell that has a height at exactly three of its four corners."""
    parts = []
    for missing in range(4):
        a, b, c = others = [(missing + step) % 4 for step in (1, 2, 3)]
        parts.append(_cell_triangles(corners[a] & corners[b] & corners[c] & ~corners[missing], others))
    return np.concatenate(parts)


def _renumbered(triangles: Indices, count: int) -> tuple[Indices, Indices]:
    used = np.zeros(count, bool)
    used[triangles] = True
    number = np.cumsum(used, dtype=np.uint32) - np.uint32(1)
    return np.flatnonzero(used).astype(np.uint32), number[triangles]
