"""Tiles on one lattice, read as one grid."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scenec.geo import crs
from scenec.scene import Place
from scenec_plugins.dem.grid import Grid, Values


@dataclass(frozen=True)
class Tile:
    """A grid, and the column and row of the mosaic at which it starts."""

    grid: Grid
    row: int = 0
    column: int = 0


@dataclass(frozen=True)
class Mosaic:
    """Tiles on one lattice, which are read as one grid."""

    tiles: Sequence[Tile]
    """Where they overlap, the first that has a height counts."""
    place: Place | None

    @property
    def rows(self) -> range:
        """Those that its tiles cover. They may start below 0."""
        return range(min(t.row for t in self.tiles), max(t.row + t.grid.shape[0] for t in self.tiles))

    @property
    def columns(self) -> range:
        """Those that its tiles cover. They may start below 0."""
        return range(min(t.column for t in self.tiles), max(t.column + t.grid.shape[1] for t in self.tiles))

    def repeated_round_the_globe(self) -> "Mosaic":
        """With copies 360 degrees east and west, so that bounds find their ground whatever longitude it starts at."""
        if self.place is None or not crs.is_geographic(self.place.crs) or self.place.matrix[0, 1]:
            return self
        turn = round(360 / self.place.matrix[0, 0])
        copies = [replace(tile, column=tile.column + shift) for shift in (-turn, turn) for tile in self.tiles]
        return Mosaic([*self.tiles, *copies], self.place)

    def within(self, rows: range, columns: range) -> "Mosaic | None":
        """Only the tiles that have any of these cells."""
        tiles = [t for t in self.tiles if all(_common(*pair)[0] for pair in _spans(t, rows, columns))]
        return Mosaic(tiles, self.place) if tiles else None

    def read(self, rows: range, columns: range) -> Values:
        """The values of a window, with NaN where no tile has one."""
        heights: Values | None = None
        for tile in self.tiles:
            (own_rows, at_rows), (own_columns, at_columns) = (_common(*pair) for pair in _spans(tile, rows, columns))
            if not (own_rows and own_columns):
                continue
            part = tile.grid.read(own_rows, own_columns)
            if heights is None and part.shape == (len(rows), len(columns)):
                heights = np.ascontiguousarray(part)
                continue
            heights = np.full((len(rows), len(columns)), np.nan, np.float32) if heights is None else heights
            target = heights[at_rows, at_columns]
            np.copyto(target, part, where=np.isnan(target))
        return np.full((len(rows), len(columns)), np.nan, np.float32) if heights is None else heights


def _spans(tile: Tile, rows: range, columns: range) -> list[tuple[range, int, int]]:
    return [(rows, tile.row, tile.grid.shape[0]), (columns, tile.column, tile.grid.shape[1])]


def _common(wanted: range, start: int, count: int) -> tuple[range, slice]:
    """The wanted indices that a tile has: as it counts them, and as a part of `wanted`."""
    part = slice(bisect_left(wanted, start), bisect_left(wanted, start + count))
    found = wanted[part]
    return range(found.start - start, found.stop - start, found.step), part
