"""From the values that a file stores to heights in metres."""

from dataclasses import replace

import numpy as np

from scenec.errors import InputError, quoted
from scenec.geo import crs
from scenec.geo.units import METRES, unit_named
from scenec.stages import Context
from scenec.text import LARGEST_NUMBER
from scenec_plugins.dem.grid import Grid, Values
from scenec_plugins.dem.options import DemOptions

_NO_HEIGHT_AT_ALL = 1e12
_USUAL_MARKS = (-999999, -99999, -32768, -32767, -9999, -999, 9999, 32767, 65535, 99999)


def in_metres(grid: Grid, options: DemOptions, context: Context) -> Grid:
    scale, offset = _scale_and_offset(grid, options)
    unit = _metres_per_unit(grid, options, context)
    unreal = f"a scale of {scale:g} and an offset of {offset:g} give no real heights"
    if not abs(scale) + abs(offset) < LARGEST_NUMBER:
        raise InputError(unreal, grid.path)

    def read(rows: range, columns: range) -> Values:
        values = grid.read(rows, columns)
        if options.nodata is not None:
            with np.errstate(over="ignore"):
                values[values == options.nodata] = np.nan
        _empty_undeclared_marks(values, grid, options, context)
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
    by_system, by_band = crs.metres_up(system), unit_named(grid.unit or "")
    sign = -1 if grid.holds_depths or (by_system or 1) < 0 else 1
    if unit := options.height_unit or by_band:
        return sign * METRES[unit]
    if by_system:
        return sign * abs(by_system)
    advice = "so they are taken as metres; if they are not, give `height_unit`"
    if grid.unit:
        context.warn(f"its heights are in {quoted(grid.unit)}, which is no known length, {advice}", grid.path)
    elif crs.metres_across(system) not in (None, 1, 1000):
        context.warn(f"its map is not in metres and its heights have no unit, {advice}", grid.path)
    return sign


def _empty_undeclared_marks(values: Values, grid: Grid, options: DemOptions, context: Context) -> None:
    """A usual mark is a hole only where it stands far from all other values: the sea can be 9999 m deep."""
    values[np.abs(values) > _NO_HEIGHT_AT_ALL] = np.nan
    if options.height_range:
        return
    if not {np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)} & set(_USUAL_MARKS):
        return
    ground = ~np.isin(values, _USUAL_MARKS)
    for mark in np.unique(values[~ground]).tolist():
        # High marks need a wider gap, since the white of a 16-bit picture is 65535.
        extreme, gap = (np.fmax, 0.75) if mark > 0 else (np.fmin, 0.25)
        nearest = extreme.reduce(values, axis=None, where=ground, initial=np.nan)
        if not (mark - nearest) / mark <= gap:
            values[values == mark] = np.nan
            context.warn(f"cells of {mark:.0f} are taken as empty, though the file does not say so", grid.path)
