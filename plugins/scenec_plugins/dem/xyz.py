"""Lines of x, y and height, in any order, for the points of a regular grid."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from scenec import limits
from scenec.errors import InputError
from scenec.geo import crs
from scenec.geo.raster import read_prj
from scenec.geo.sidecars import find_sidecars
from scenec.geo.units import unit_named
from scenec.scene import Place
from scenec.stages import Context
from scenec.text import Table, read_table
from scenec_plugins.dem.grid import FURTHEST, MOST_STRAY, Grid

_COLUMNS = {
    "x": ("easting", "east", "longitude", "lon", "long", "lng", "e"),
    "y": ("northing", "north", "latitude", "lat", "n"),
    "z": ("height", "elevation", "elev", "ele", "altitude", "alt", "depth", "h", "value"),
}
_SCATTERED = "its points do not lie on a regular grid; grid them first, as with gdal_grid"


def open_xyz(path: Path, context: Context) -> Grid:
    table = read_table(path, _COLUMNS, last_may_be_empty=True)
    x, y, z = table.values.T
    if not np.isfinite(z).any():
        raise InputError("has no point with a height", path)
    if not (placed := (np.abs(x) < FURTHEST) & (np.abs(y) < FURTHEST)).all():
        raise InputError("x and y are no place on a map", path, table.lines[int(placed.argmin())])
    (west, across, columns), (north, down, rows) = _lattice(x, table, path), _lattice(-y, table, path)
    shape = int(rows.max()) + 1, int(columns.max()) + 1
    cells = rows * shape[1] + columns
    # Scattered points fit some fine lattice too, but have no neighbours on it.
    if len(cells) < shape[0] * shape[1] / 2 and np.mean(np.diff(np.sort(cells)) <= 1) < 0.5:
        raise InputError(_SCATTERED, path)
    limits.CELLS.check(shape[0] * shape[1], path)
    values = np.full(shape, np.nan)
    values.flat[cells] = z
    if (clash := np.flatnonzero((values.flat[cells] != z) & ~np.isnan(z))).size:
        first, *_, second = np.flatnonzero(cells == cells[clash[0]]).tolist()
        message = f"gives another height for the point of line {table.lines[first]}"
        raise InputError(message, path, table.lines[second])
    matrix = np.array([[across, 0, west], [0, -down, -north], [0, 0, 1]])
    system, factor = _system(table, path, context)
    heading = table.names[2] if table.names else ""
    grid = Grid.of(path, values, Place(np.diag([factor, factor, 1]) @ matrix, system), unit_named(heading))
    return replace(grid, holds_depths="depth" in heading.lower() and bool(np.median(z[np.isfinite(z)]) > 0))


def _lattice(coordinates: NDArray[np.float64], table: Table, path: Path) -> tuple[float, float, NDArray[np.int64]]:
    """The first coordinate and the step of the grid along one axis, and each point's index on it."""
    levels = np.unique(coordinates)
    span, gaps = levels[-1] - levels[0], np.diff(levels)
    if not span:
        raise InputError("its points lie on one line, and make no surface", path)
    # Gaps far below the finest possible step are rounding. Steps are counted gap by gap, so that it cannot add up.
    usual = np.quantile(gaps[gaps > span / len(coordinates) / 2], 0.5, method="lower")
    step = span / np.rint(gaps / usual).sum()
    position = (coordinates - levels[0]) / step
    index = np.rint(position)
    if (stray := np.abs(position - index)).max() > MOST_STRAY:
        rough = (coordinates - np.median(coordinates)) / usual
        raise InputError(_SCATTERED, path, table.lines[int(np.maximum(stray, np.abs(rough - np.rint(rough))).argmax())])
    return float(levels[0]), float(step), index.astype(np.int64)


def _system(table: Table, path: Path, context: Context) -> tuple[str | None, float]:
    if projection := find_sidecars(path, context).get(".prj"):
        return read_prj(projection, context)
    heading = table.names[0].lower() if table.names else ""
    if re.search(r"\b(lon|lng)", heading) and np.abs(table.values[:, 1]).max() <= 90:
        return crs.to_wkt("EPSG:4326"), 1.0
    return crs.plane_in(unit) if (unit := unit_named(heading)) else None, 1.0
