"""Turns heights that no terrain could have into voids."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from scenec.stages import Context
from scenec_plugins.dem.grid import DemGrid, Values
from scenec_plugins.dem.joining import cell_size

# A spike stands out from the ground around it by this many cell widths, but by no less and no more than these metres.
_SLOPE = 10
_HEIGHTS = (1000, 20_000)
_HIGHEST_CLIFF = 5000  # metres; the highest sheer drop on Earth is a quarter of this
_RADIUS = 3  # cells
_SURROUNDED = 0.8  # as a fraction of the cells within the radius; the corner of a cliff has fewer below it
_MAX_JUMPS = 20_000  # A grid with more has the wrong scale, not spikes.
_CELLS_AT_ONCE = 2**20


def without_spikes(grid: DemGrid, context: Context) -> DemGrid:
    """Returns a grid of heights in metres, with NaN for groups of a few cells that are far above or below the rest.

    A larger area that is bounded by an impossible cliff is kept, with a warning. A grid of unknown scale is unchanged.
    """
    if grid.place is None:
        return grid

    def read(rows: range, columns: range) -> Values:
        values = grid.read(rows, columns)
        relief = np.fmax.reduce(values, axis=None) - np.fmin.reduce(values, axis=None)
        if not relief > _HEIGHTS[0]:
            return values
        limit = float(np.clip(_SLOPE * cell_size(grid) * max(rows.step, columns.step), *_HEIGHTS))
        if not (relief > limit and len(jumps := _jumps(values, limit))):
            return values
        if len(jumps) <= _MAX_JUMPS and _remove_spikes(values, jumps, limit):
            message = f"spikes of over {limit:.0f} m above or below the ground around them are treated as empty"
            context.warn(f"{message}; if the heights are not in metres, give `height_scale`", grid.path)
        if len(_jumps(values, cliff := max(limit, _HIGHEST_CLIFF))):
            advice = "give `nodata` if some of them are empty, or `height_scale` if the heights are not in metres"
            context.warn(f"adjacent cells differ by over {cliff:.0f} m; {advice}", grid.path)
        return values

    return replace(grid, read=read)


def _jumps(values: Values, limit: float) -> np.ndarray:
    """Returns the flat indices of the cells that differ by more than `limit` from the next cell in a row or column."""
    width = values.shape[1]
    count = max(1, _CELLS_AT_ONCE // width)
    found = []
    for start in range(0, len(values), count):
        strip = values[start : start + count + 1]
        is_jump = np.zeros(strip.shape, bool)
        is_jump[:-1] = np.abs(np.diff(strip, axis=0)) > limit
        is_jump[:, :-1] |= np.abs(np.diff(strip, axis=1)) > limit
        found.append(np.flatnonzero(is_jump) + start * width)
    return np.concatenate(found)


def _remove_spikes(values: Values, jumps: np.ndarray, limit: float) -> bool:
    """Replaces isolated extreme heights with NaN in place, and returns whether there were any.

    It looks only at and beside `jumps`, the flat indices of cells that differ from a neighbour by more than `limit`.
    """
    steps = np.arange(-_RADIUS - 1, _RADIUS + 2)
    rows, columns = (axis[:, None] + steps for axis in np.divmod(jumps, values.shape[1]))
    inner_rows, inner_columns = rows.clip(0, values.shape[0] - 1), columns.clip(0, values.shape[1] - 1)
    patches = values[inner_rows[:, :, None], inner_columns[:, None]]
    patches[(rows != inner_rows)[:, :, None] | (columns != inner_columns)[:, None]] = np.nan
    around = sliding_window_view(patches, (2 * _RADIUS + 1,) * 2, axis=(1, 2))
    rises = around[..., _RADIUS, _RADIUS, None, None] - around
    # The top of a steep slope is also above its neighbours, but not by a similar amount above all of them.
    far = np.maximum(
        *(
            (own > np.maximum(limit, np.fmax.reduce(own, axis=(3, 4), keepdims=True) / 2)).sum(axis=(3, 4))
            for own in (rises, -rises)
        )
    )
    jump, down, across = np.nonzero(far > _SURROUNDED * np.isfinite(rises).sum(axis=(3, 4)))
    values[rows[jump, down + _RADIUS], columns[jump, across + _RADIUS]] = np.nan
    return bool(len(jump))
