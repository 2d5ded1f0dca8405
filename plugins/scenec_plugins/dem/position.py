"""Settles where a grid lies: from the options, from the file, or else from its numbers."""

from dataclasses import replace

import numpy as np

from scenec.errors import InputError
from scenec.geo import crs
from scenec.geo.degrees import DOUBT, InDegrees, judge
from scenec.scene import Place
from scenec.stages import Context
from scenec.terrain import is_mirrored, with_stated_system
from scenec_plugins.dem.grid import Grid
from scenec_plugins.dem.options import DemOptions

_SMALLEST_CELL = 1e-15
_LARGEST_CELL = 1e9


def stated_place(grid: Grid, options: DemOptions) -> Grid:
    """The grid with north at the top and east at the right, and placed as the options say."""
    for size in np.abs(grid.place.matrix[:2, :2]).max(axis=0) if grid.place else ():
        if not _SMALLEST_CELL < size < _LARGEST_CELL:
            raise InputError(f"gives its cells a size of {size:g}, which no map has", grid.path)
    grid = _north_up(_with_own_vertical(grid, options))
    place = grid.place
    if options.extent:
        west, south, east, north = options.extent
        across, down = (east - west) / grid.shape[1], (north - south) / grid.shape[0]
        matrix = np.array([[across, 0, west + across / 2], [0, -down, north - down / 2], [0, 0, 1]])
        place = Place(matrix, place.crs if place else None)
    return _north_up(replace(grid, place=place and with_stated_system(place, options.crs, options.ground_unit)))


def _north_up(grid: Grid) -> Grid:
    if grid.place and grid.place.matrix[0, 0] < 0:
        grid = grid.flipped(1)
    return grid.flipped(0) if grid.place and is_mirrored(grid.place) else grid


def _with_own_vertical(grid: Grid, options: DemOptions) -> Grid:
    """A `crs` that names only a map leaves the unit and the sign that the file's own system gives its heights."""
    metres = crs.metres_up(grid.place.crs) if grid.place else None
    if not (metres and options.crs) or crs.metres_up(options.crs):
        return grid
    return replace(grid, unit=grid.unit or f"{abs(metres)!r} m", holds_depths=grid.holds_depths or metres < 0)


def guessed_places(grids: list[Grid], options: DemOptions, context: Context) -> list[Grid]:
    """Grids in metres of height, taken for longitude and latitude if the numbers of any can be nothing else."""
    verdicts = {grid: _verdict(grid) for grid in grids if not options.cell_size}
    is_degrees = InDegrees.CERTAIN in verdicts.values()  # A tile of open sea tells nothing by itself.

    def settled(grid: Grid) -> Grid:
        if grid.place and is_degrees and verdicts[grid] != InDegrees.IMPOSSIBLE:
            return replace(grid, place=replace(grid.place, crs=crs.to_wkt("EPSG:4326")))
        if verdicts.get(grid) == InDegrees.DOUBTFUL:
            context.warn(DOUBT, grid.path)
        return grid

    return list(map(settled, grids))


def _verdict(grid: Grid) -> InDegrees:
    if grid.place is None or grid.place.crs:
        return InDegrees.IMPOSSIBLE
    return judge(grid.place, grid.shape, lambda rows: grid.read(rows, range(grid.shape[1])))
