"""Reads tiles that share a lattice as a single grid."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scenec.scene import Place
from scenec_plugins.dem.grid import DemGrid, Values


@dataclass(frozen=True)
class MosaicTile:
    """A grid, with the row and column of the mosaic at which it starts."""

    grid: DemGrid
    row: int = 0
    column: int = 0

    @property
    def rows(self) -> range:
        """Returns the rows of the mosaic that the tile covers."""
        return range(self.row, self.row + self.grid.shape[0])

    @property
    def columns(self) -> range:
        """Returns the columns of the mosaic that the tile covers."""
        return range(self.column, self.column + self.grid.shape[1])


@dataclass(frozen=True)
class Mosaic:
    """A set of DEM tiles whose cells are aligned with each other, and which are read as a single grid."""

    tiles: Sequence[MosaicTile]
    """The tiles in order of precedence: where they overlap, the first that has a height is used."""
    place: Place | None

    @property
    def shape(self) -> tuple[int, int]:
        """Returns the numbers of rows and columns that the tiles span."""
        return max(tile.rows.stop for tile in self.tiles), max(tile.columns.stop for tile in self.tiles)

    def __getitem__(self, window: tuple[slice, slice]) -> Values:
        """Reads the values in a window, with NaN where no tile has one."""
        row_count, column_count = self.shape
        rows = range(row_count)[window[0]]
        columns = range(column_count)[window[1]]
        heights: Values | None = None
        for tile in self.tiles:
            tile_rows, target_rows = _intersect(rows, tile.rows)
            tile_columns, target_columns = _intersect(columns, tile.columns)
            if not (tile_rows and tile_columns):
                continue
            part = tile.grid.read(tile_rows, tile_columns)
            if heights is None and part.shape == (len(rows), len(columns)):
                heights = np.ascontiguousarray(part)
                continue
            heights = np.full((len(rows), len(columns)), np.nan, np.float32) if heights is None else heights
            target = heights[target_rows, target_columns]
            np.copyto(target, part, where=np.isnan(target))
        return np.full((len(rows), len(columns)), np.nan, np.float32) if heights is None else heights


def _intersect(wanted: range, covered: range) -> tuple[range, slice]:
    """Intersects the requested rows or columns of a mosaic with those that one tile covers.

    Returns the result both as indices within the tile and as a slice of `wanted`.
    """
    part = slice(bisect_left(wanted, covered.start), bisect_left(wanted, covered.stop))
    found = wanted[part]
    return range(found.start - covered.start, found.stop - covered.start, found.step), part
