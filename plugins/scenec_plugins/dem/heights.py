"""From the values that a file stores to heights in metres."""

from dataclasses import replace

import numpy as np

from scenec.errors import InputError, quoted
from scenec.geo import crs
from scenec.geo.units import METRES, is_a_depth, metres_in
from scenec.stages import Context
from scenec.text import LARGEST_NUMBER
from scenec_plugins.dem.grid import Grid, Values
from scenec_plugins.dem.options import DemOptions
from scenec_plugins.dem.voids import empty_usual_marks, has_a_collar

_NO_HEIGHT_AT_ALL = 1e12


def in_metres(grid: Grid, options: DemOptions, context: Context) -> Grid:
    """The grid with heights in metres up, and NaN for each kind of empty cell."""
    scale, offset = _scale_and_offset(grid, options)
    unit = _metres_per_unit(grid, options, context)
    unreal = f"a scale of {scale:g} and an offset of {offset:g} give no real heights"
    if not abs(scale) + abs(offset) < LARGEST_NUMBER:
        raise InputError(unreal, grid.path)
    nodata = options.nodata
    is_a_survey = grid.place is not None and not options.height_range
    if nodata is None and is_a_survey and has_a_collar(grid, scale * unit, context):
        nodata = 0

    def read(rows: range, columns: range) -> Values:
        values = grid.read(rows, columns)
        if nodata is not None:
            with np.errstate(over="ignore"):
                values[values == nodata] = np.nan
        values[np.abs(values) > _NO_HEIGHT_AT_ALL] = np.nan
        if not options.height_range:
            empty_usual_marks(values, grid, context)
        if (scale, offset, unit) != (1, 0, 1):
            values = values.astype(np.float64, copy=False)
            values *= scale * unit
            values += offset * unit
        if (
            np.fmax.reduce(values, axis=None) > _NO_HEIGHT_AT_ALL
            or np.fmin.reduce(values, axis=None) < -_NO_HEIGHT_AT_ALL
        ):
            raise InputError(unreal, grid.path)
        return values.astype(np.float32, copy=False)

    place = grid.place and replace(grid.place, crs=crs.for_heights_in_metres(grid.place.crs))
    return Grid(grid.path, grid.shape, place, read)


def _scale_and_offset(grid: Grid, options: DemOptions) -> tuple[float, float]:
    if options.height_range:
        if grid.white is None:
            raise InputError("`height_range` is for 8-bit and 16-bit pictures; use `height_scale`", grid.path)
        black, white = options.height_range
        return (white - black) / grid.white, black
    scale = grid.scale if options.height_scale is None else options.height_scale
    return scale, grid.offset if options.height_offset is None else options.height_offset


def _metres_per_unit(grid: Grid, options: DemOptions, context: Context) -> float:
    system = grid.place.crs if grid.place else None
    by_system = crs.metres_up(system)
    sign = -1 if grid.holds_depths or (by_system or 1) < 0 or _is_named_as_depths(grid) else 1
    if options.height_unit:
        return sign * METRES[options.height_unit]
    if by_band := metres_in(grid.unit or ""):
        return sign * by_band
    if by_system:
        return sign * abs(by_system)
    advice = "so they are taken as metres; if they are not, give `height_unit`"
    if grid.unit:
        context.warn(f"its heights are in {quoted(grid.unit)}, which is no known length, {advice}", grid.path)
    elif crs.metres_across(system) not in (None, 1, 1000):
        context.warn(f"its map is not in metres and its heights have no unit, {advice}", grid.path)
    return sign


def _is_named_as_depths(grid: Grid) -> bool:
    """Some files give depths as negative numbers, and those are heights already."""
    if not is_a_depth(grid.label):
        return False
    values = grid.sample_rows() * grid.scale + grid.offset
    return bool(np.count_nonzero(values > 0) > np.count_nonzero(values < 0))
