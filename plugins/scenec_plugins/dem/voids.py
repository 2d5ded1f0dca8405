"""Empty cells that a file does not declare."""

from pathlib import Path

import numpy as np

from scenec.stages import Context
from scenec_plugins.dem.grid import Grid, Values

NO_HEIGHT_AT_ALL = 1e12

_NINES = [round(10**digits - 10**-decimals, decimals) for digits in range(3, 11) for decimals in range(4)]
_TYPE_LIMITS = (-(2**31), 1 - 2**31, -32768, -32767, 32767, 65535, 2**31 - 1, 2**32 - 1)
_USUAL_MARKS = np.array([*np.negative(_NINES), *(nines for nines in _NINES if nines > 1000), *_TYPE_LIMITS, -8888])
_RESCALED = np.array([-9999, -32767, -32768, -99999])  # by a raster calculator that turned feet into metres, or back
_FOOT_FACTORS = np.array([0.3048, 1 / 0.3048, 3.28084, 3.2808, 3.281, 3.28])
_STEEP = 10  # times the usual step between neighbours
# metres. Some coasts are cliffs of the first height all along, and none of the second.
_NO_BEACH = 20
_NO_COAST = 150


def empty_given_marks(values: Values, nodata: float | None) -> None:
    """In place, `nodata` becomes NaN, and so does what is too large to be any height."""
    if nodata is not None:
        with np.errstate(over="ignore"):
            values[values == nodata] = np.nan
    values[np.abs(values) > NO_HEIGHT_AT_ALL] = np.nan


def empty_usual_marks(values: Values, path: Path, context: Context) -> None:
    """A usual mark is a hole only where it stands far from all other values: the sea can be 9999 m deep."""
    marks = np.append(_USUAL_MARKS, np.outer(_RESCALED, _FOOT_FACTORS))
    in_single_precision = np.multiply.outer(_RESCALED, _FOOT_FACTORS, dtype=np.float32)
    marks = np.concatenate([marks, marks.astype(np.float32), in_single_precision.ravel()])
    if not np.isin([np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)], marks).any():
        return
    ground = (np.abs(values) < 999) | np.isnan(values)
    ground[~ground] = ~np.isin(values[~ground], marks)
    for mark in np.unique(values[~ground]).tolist():
        # High marks need a wider gap, since the white of a 16-bit picture is 65535.
        extreme, gap = (np.fmax, 0.75) if mark > 0 else (np.fmin, 0.25)
        nearest = extreme.reduce(values, axis=None, where=ground, initial=np.nan)
        if not (mark - nearest) / mark <= gap:
            values[values == mark] = np.nan
            context.warn(f"cells of {round(mark, 2):.12g} are taken as empty, though the file does not say so", path)


def has_a_collar(grid: Grid, metres: float, context: Context) -> bool:
    """Whether its zeros are the margin that a warp or a clip leaves, and no sea. `metres` is for a value of 1."""
    rows, columns = grid.shape
    if min(rows, columns) < 3 or grid.read(range(0, rows, rows - 1), range(0, columns, columns - 1)).all():
        return False
    sample = grid.sample_rows() * abs(metres)
    edge = _beside_zeros(sample)
    edge = edge if len(edge) else _beside_zeros(sample.T)
    steps = np.abs(np.diff(np.where(sample == 0, np.nan, sample), axis=1))
    if not len(edge) or not (steps > 0).any():  # Level blocks on a floor are a model, and no survey.
        return False
    cliff = np.quantile(edge, 0.1)
    if cliff < max(_NO_BEACH, _STEEP * np.nanmedian(steps)):
        return False
    if cliff < _NO_COAST:
        advice = "if they are empty, and no sea, give `nodata: 0`"
        context.warn(f"its cells of 0 lie {cliff:.0f} m or more from the ground beside them; {advice}", grid.path)
        return False
    context.warn("cells of 0 are taken as empty, though the file does not say so", grid.path)
    return True


def is_all_zero(grid: Grid) -> bool:
    """By a sample of its rows, once its first cell is."""
    return not grid.read(range(1), range(1)).any() and not grid.sample_rows().any()


def _beside_zeros(values: Values) -> Values:
    """How far from zero the cells are that have one to their left or right."""
    left, right = values[:, :-1], values[:, 1:]
    beside = np.abs(left + right)[(left == 0) != (right == 0)]
    return np.asarray(beside[np.isfinite(beside)])
