"""Interpolates scattered points onto a regular grid, in blocks, so that empty parts of the grid cost nothing."""

from pathlib import Path

import numpy as np
from scipy.ndimage import maximum_filter
from scipy.sparse import csr_array

from scenec import limits
from scenec.arrays import Floats, Integers
from scenec.errors import InputError, approximately
from scenec.scene import Heights, Place
from scenec.spatial.boxes import bounding_box
from scenec.spatial.tin import MAX_TRIANGULATED, Mask, SurveyTin, point_spacings
from scenec.stages import Context
from scenec.terrain import filled
from scenec_plugins.dem.grid import DemGrid, as_slice
from scenec_plugins.dem.mosaic import Mosaic, MosaicTile

# The default cell size keeps the grid within these numbers of cells, unless the points justify more.
_GROUND_CELLS = 2**22
_BOX_CELLS = 2**25
_CELLS_PER_POINT = 16
_BLOCK = 256  # cells along each side
_OVERLAP = 16  # cells around a block that are fitted with it, so that blocks meet without a seam
_FITTED_REACH = 2  # Cells within this distance of a fitted cell are filled from the fit, and others from the TIN.
_ITERATIONS = 4
_MIN_WEIGHT = 0.05


def grid_points(points: Floats, covered: Floats, cell: float | None, path: Path, context: Context) -> DemGrid:
    """Interpolates (n, 3) points onto a grid with the cell size `cell`.

    The default cell size is a round number near the points' spacing where they are densest. `covered` lists (m, 2)
    positions that have ground which the survey could not see, for example under a roof.
    """
    finest, spacing = point_spacings(points[:, :2], path)
    low, high = bounding_box(points[:, :2])
    if cell and cell > (size := (high - low).max()):
        across = approximately(size, 3)
        raise InputError(f"the survey is only {across} across, in map units; give a smaller `resolution`", path)
    tins = [SurveyTin(points, spacing)]
    if len(covered):
        returns = np.concatenate([points[:, :2], covered])
        tins.append(SurveyTin(returns, point_spacings(returns, path)[1]))
    if cell is None:
        justified = _CELLS_PER_POINT * len(points)
        area = max(
            tins[0].ground_area() / max(_GROUND_CELLS, justified), (high - low).prod() / max(_BOX_CELLS, justified)
        )
        cell = max(_round_number(finest), _round_number(np.sqrt(area), upward=True))
        if cell > 2 * spacing:
            message = (
                f"the survey is so wide that it gets cells of {cell:g}, "
                f"though most points are {approximately(spacing)} apart"
            )
            context.warn(f"{message}; for more detail, give `resolution`", path)
    (west, south), (east, north) = np.floor(low / cell), np.ceil(high / cell)
    shape = int(north - south) + 1, int(east - west) + 1
    limits.TILED_CELLS.check(shape[0] * shape[1], path, "give a larger `resolution`")
    place = Place(np.array([[cell, 0, west * cell], [0, -cell, north * cell], [0, 0, 1]]))
    gridder = _Gridder(tins, np.array([(west, south), (east, north)]) * cell, cell, shape)
    blocks = gridder.blocks()
    limits.CELLS.check(sum(len(rows) * len(columns) for rows, columns in blocks), path, "give a larger `resolution`")
    binned = _BinnedPoints(gridder, points) if len(points) > MAX_TRIANGULATED or cell >= 2 * spacing else None
    tiles = []
    for rows, columns in blocks:
        heights = gridder.fit(rows, columns, binned) if binned else gridder.sample(rows, columns)
        tiles.append(MosaicTile(DemGrid.of(path, heights, place), rows.start, columns.start))
    mosaic = Mosaic(tiles, place)
    return DemGrid(path, shape, place, lambda rows, columns: mosaic[as_slice(rows), as_slice(columns)])


def _round_number(size: float, upward: bool = False) -> float:
    """Rounds a size to 1, 2 or 5 times a power of ten: the nearest one, or the next larger one."""
    choices = np.array([1, 2, 5, 10]) * 10.0 ** np.floor(np.log10(size))
    misses = np.log(choices / size)
    return float(f"{choices[(misses >= 0).argmax() if upward else np.abs(misses).argmin()]:.1g}")


class _Gridder:
    """Interpolates surveyed points onto a grid, one block of cells at a time.

    The heights come from the first TIN. A cell gets a height if any of the TINs covers it, and is otherwise a hole.
    """

    def __init__(self, tins: list[SurveyTin], border: Floats, cell: float, shape: tuple[int, int]) -> None:
        self._tins = tins
        self._border = border
        self._cell = cell
        self.shape = shape

    def to_cells(self, positions: Floats) -> tuple[Floats, Floats]:
        """Converts map positions to fractional rows and columns."""
        (west, _), (_, north) = self._border
        return (north - positions[:, 1]) / self._cell, (positions[:, 0] - west) / self._cell

    def blocks(self) -> list[tuple[range, range]]:
        """Returns the rows and columns of each block that may contain ground."""
        last = (np.array(self.shape) - 1) // _BLOCK
        changes = np.zeros(last + 2, np.int64)  # Its cumulative sums count the boxes that cover each block.
        for low, high in (tin.ground_boxes() for tin in self._tins):
            (bottom, left), (top, right) = (
                (np.column_stack(self.to_cells(corner)) // _BLOCK).clip(0, last).astype(np.intp).T
                for corner in (low - self._cell, high + self._cell)
            )
            for row, column, sign in (
                (top, left, 1),
                (top, right + 1, -1),
                (bottom + 1, left, -1),
                (bottom + 1, right + 1, 1),
            ):
                np.add.at(changes, (row, column), sign)
        is_used = changes.cumsum(axis=0).cumsum(axis=1) > 0
        is_used[tuple(last)] = True  # A mosaic takes its shape from its tiles.
        rows, columns = map(range, self.shape)
        starts = (np.argwhere(is_used) * _BLOCK).tolist()
        return [(rows[row : row + _BLOCK], columns[column : column + _BLOCK]) for row, column in starts]

    def sample(self, rows: range, columns: range) -> Heights:
        """Samples the TIN in a block."""
        return self._from_tin(rows, columns, np.ones((len(rows), len(columns)), bool))[0]

    def fit(self, rows: range, columns: range, points: "_BinnedPoints") -> Heights:
        """Fits a block of the grid to the surveyed points, by spreading each height bilinearly over four samples.

        Each further iteration distributes the residuals in the same way. Cells far from any point come from the TIN.
        """
        wide_rows, wide_columns = (
            range(max(own.start - _OVERLAP, 0), min(own.stop + _OVERLAP, length))
            for own, length in zip((rows, columns), self.shape, strict=True)
        )
        shape = len(wide_rows), len(wide_columns)
        down, across, heights = points.within(wide_rows, wide_columns)
        if not len(heights):
            return self.sample(rows, columns)
        blend = _bilinear_matrix(down, across, shape)
        weights = blend.T @ np.ones(len(heights), np.float32)
        is_known = (weights > _MIN_WEIGHT).reshape(shape)
        divisors = np.where(is_known.ravel(), weights, np.inf)
        mean = np.float32(heights.mean())
        wanted = (heights - mean).astype(np.float32)
        between, is_dense = self._from_tin(wide_rows, wide_columns, ~is_known)
        is_hole = ~is_known & np.isnan(between)
        between[is_dense | maximum_filter(is_known, 2 * _FITTED_REACH + 1)] = np.nan
        grid = np.zeros(len(weights), np.float32)
        for number in range(1, _ITERATIONS + 1):
            grid += blend.T @ (wanted - blend @ grid) / divisors
            if number in (1, _ITERATIONS):
                with_holes = np.where(is_known, grid.reshape(shape), between - mean)
                grid = (filled(with_holes) if number == _ITERATIONS else filled(with_holes, smoothing=0)).ravel()
        result = np.where(is_hole, np.nan, grid.reshape(shape) + mean)
        return result[rows.start - wide_rows.start :, columns.start - wide_columns.start :][: len(rows), : len(columns)]

    def _from_tin(self, rows: range, columns: range, is_wanted: Mask) -> tuple[Heights, Mask]:
        """Returns the TIN's heights at the cells in `is_wanted`, with NaN where the survey does not cover them.

        Also returns a mask of the cells where the points were too dense to triangulate, so that the TIN is inexact
        there.
        """
        (west, _), (_, north) = self._border
        down, across = np.nonzero(is_wanted)
        positions = np.column_stack([across + columns.start, -down - rows.start]) * self._cell + (west, north)
        ground, *others = self._tins
        located = ground.locate(positions, self._cell, self._border)
        is_ground = located.is_inside | located.is_in_margin
        for tin in others:
            covered = tin.locate(positions[~is_ground], self._cell, self._border)
            is_ground[~is_ground] = covered.is_inside | covered.is_in_margin
        heights = np.full(is_wanted.shape, np.nan, np.float32)
        found = ground.heights_at(positions[is_ground], located.is_in_margin[is_ground])
        heights[down[is_ground], across[is_ground]] = found
        is_dense = np.zeros(is_wanted.shape, bool)
        is_dense[down, across] = located.is_dense
        return heights, is_dense


class _BinnedPoints:
    """Points that are sorted into square bins of a grid, so that those in a block are found without a search."""

    def __init__(self, gridder: _Gridder, points: Floats) -> None:
        self._gridder = gridder
        self._points = points
        self._stride = gridder.shape[1] // _OVERLAP + 1
        down, across = (axis.astype(np.int64) // _OVERLAP for axis in gridder.to_cells(points))
        keys = down * self._stride + across
        self._order = np.argsort(keys.astype(np.min_scalar_type(keys.max())), kind="stable")
        self._keys: Integers = keys[self._order]

    def within(self, rows: range, columns: range) -> tuple[Floats, Floats, Floats]:
        """Returns the row and column within a window of the grid, and the height, of each point in that window."""
        firsts = np.arange(rows.start // _OVERLAP, rows[-1] // _OVERLAP + 1)[:, None] * self._stride
        spans = np.searchsorted(self._keys, firsts + np.array([columns.start // _OVERLAP, columns[-1] // _OVERLAP + 1]))
        points = self._points.take(np.concatenate([self._order[start:stop] for start, stop in spans]), axis=0)
        down, across = self._gridder.to_cells(points)
        is_inside = (down <= rows[-1] + 1e-6) & (across <= columns[-1] + 1e-6)
        return down[is_inside] - rows.start, across[is_inside] - columns.start, points[:, 2][is_inside]


def _bilinear_matrix(rows: Floats, columns: Floats, shape: tuple[int, int]) -> csr_array:
    """Returns the matrix that interpolates a flattened grid bilinearly at the given rows and columns."""
    top = np.minimum(rows.astype(np.int32), shape[0] - 2)
    left = np.minimum(columns.astype(np.int32), shape[1] - 2)
    down = (rows - top).astype(np.float32)
    across = (columns - left).astype(np.float32)
    weights = np.stack([(1 - down) * (1 - across), (1 - down) * across, down * (1 - across), down * across], axis=1)
    corners = (top * shape[1] + left)[:, None] + np.array([0, 1, shape[1], shape[1] + 1], np.int32)
    starts = np.arange(0, weights.size + 1, 4, dtype=np.int32)
    return csr_array((weights.ravel(), corners.ravel(), starts), (len(rows), shape[0] * shape[1]))
