"""Selects and reads a rectangular part of a grid, for both the `dem` importer and the `clip` pass."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scenec.arrays import Floats
from scenec.geo import crs
from scenec.scene import Attribute, Extent, HeightField, HeightGrid, Heights, Place
from scenec.spatial import affine

_EDGE_TOLERANCE = 1e-4  # cells; a sample that is exactly on the boundary is kept despite rounding
_MAX_INDEX = 1e15


@dataclass(frozen=True, eq=False)
class GridWindow:
    """A rectangular part of a grid, which is itself a `HeightGrid`. Its cells are read only when it is indexed."""

    grid: HeightGrid
    rows: range
    columns: range
    period: int = 0
    """The number of columns in 360° of longitude, or 0. If it is set, the grid repeats once to the east and once to the
    west, and `columns` may extend into those copies."""

    @classmethod
    def around(
        cls, grid: HeightGrid, points: Floats, period: int = 0, blocks: Sequence[tuple[range, range]] = ()
    ) -> "GridWindow | None":
        """Returns the window of samples within the bounding box of (column, row) points, or None if it is empty.

        The window is trimmed to the `blocks` of rows and columns that it overlaps, such as the tiles of a mosaic. By
        default, the whole grid is one block.
        """
        first = np.ceil(points.min(axis=0) - _EDGE_TOLERANCE).clip(-_MAX_INDEX, _MAX_INDEX)
        last = np.floor(points.max(axis=0) + _EDGE_TOLERANCE).clip(-_MAX_INDEX, _MAX_INDEX)
        columns, rows = (range(int(start), int(end) + 1) for start, end in zip(first, last, strict=True))
        overlaps = [
            (_overlap(rows, block_rows), _overlap(columns, _shifted(block_columns, shift)))
            for block_rows, block_columns in blocks or [(range(grid.shape[0]), range(grid.shape[1]))]
            for shift in _shifts(period)
        ]
        overlaps = [overlap for overlap in overlaps if all(overlap)]
        if not overlaps:
            return None
        row_spans, column_spans = zip(*overlaps, strict=True)
        return cls(grid, _hull(row_spans), _hull(column_spans), period)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns in this rectangular part of the grid."""
        return len(self.rows), len(self.columns)

    def __getitem__(self, window: tuple[slice, slice]) -> Heights:
        """Reads heights, wrapping around in longitude if `period` is set. Columns outside the grid are NaN."""
        rows = self.rows[window[0]]
        columns = self.columns[window[1]]
        parts = []
        for shift in _shifts(self.period):
            target = slice(bisect_left(columns, shift), bisect_left(columns, shift + self.grid.shape[1]))
            if source := _shifted(columns[target], -shift):
                parts.append((target, np.asarray(self.grid[_as_slice(rows), _as_slice(source)], np.float32)))
        if len(parts) == 1 and parts[0][1].shape[1] == len(columns):
            return parts[0][1]
        heights = np.full((len(rows), len(columns)), np.nan, np.float32)
        for target, values in parts:
            np.copyto(heights[:, target], values, where=np.isnan(heights[:, target]))
        return heights


def longitude_period(place: Place) -> int:
    """Returns the number of columns in 360° of longitude, or 0 unless the grid's columns are meridians."""
    if not crs.is_geographic(place.crs) or place.matrix[0, 1]:
        return 0
    return max(round(360 / float(place.matrix[0, 0])), 0)


def cropped(field: HeightField, rows: range, columns: range, period: int = 0) -> HeightField:
    """Returns the given rows and columns of flat terrain as a new height field, in the same position.

    Only those samples are read. If the grid spans all longitudes in `period` columns, `columns` may cross its seam.
    """
    centre = (columns[0] + columns[-1]) / 2, (rows[0] + rows[-1]) / 2
    ((x, z),) = affine.apply(field.grid_to_ground, [centre]).tolist()
    left, top, right, bottom = field.edges

    def crop_table(table: np.ndarray, fewer: int = 0) -> np.ndarray:
        indices = np.arange(columns.start, columns.stop - fewer)
        if period:
            indices = np.where((indices < 0) | (indices >= table.shape[1]), indices % period, indices)
        # A grid that does not repeat its first column has no cell across the seam, so the last cell is used there.
        return table[rows.start : rows.stop - fewer].take(indices, axis=1, mode="clip")

    def crop_attribute(attribute: Attribute | None) -> Attribute | None:
        if attribute is None:
            return None
        fewer = int(attribute.by_face)
        shape = field.shape[0] - fewer, field.shape[1] - fewer
        table = attribute.values[: shape[0] * shape[1]].reshape(*shape, -1)
        return attribute._replace(values=crop_table(table, fewer).reshape(-1, table.shape[-1]))

    shading = field.shading and field.shading._replace(
        colors=crop_attribute(field.shading.colors),
        normals=crop_attribute(field.shading.normals),
        texture_coordinates=crop_attribute(field.shading.texture_coordinates),
    )
    return replace(
        field,
        grid=GridWindow(field.grid, rows, columns, period)[:, :].copy(),  # A view would keep the whole grid in memory.
        place=field.place and field.place.sampled(columns.start, rows.start),
        extent=Extent(left - columns.start, top - rows.start, right - columns.start, bottom - rows.start),
        center=(x, z),
        shading=shading,
        clipped=None if field.clipped is None else crop_table(field.clipped),
    )


def _shifts(period: int) -> tuple[int, ...]:
    """Returns the column offsets at which a grid repeats, 360° to the west and to the east, if `period` is not 0.

    The offset 0 comes first, so that the grid itself takes precedence over its repeats.
    """
    return (0, -period, period) if period else (0,)


def _shifted(indices: range, shift: int) -> range:
    return range(indices.start + shift, indices.stop + shift, indices.step)


def _overlap(first: range, second: range) -> range:
    return range(max(first.start, second.start), min(first.stop, second.stop))


def _hull(spans: Sequence[range]) -> range:
    return range(min(span.start for span in spans), max(span.stop for span in spans))


def _as_slice(indices: range) -> slice:
    return slice(indices.start, indices.stop, indices.step)
