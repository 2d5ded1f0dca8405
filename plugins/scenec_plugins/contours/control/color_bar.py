"""Finds a plot's colour bar: a strip of changing colour outside the frame, beside a row or column of numbers."""

from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.drawing import Drawing
from scenec_plugins.contours.segment.numbers import Number

MATCHED = 14  # a distance between colours, of 255

_ALIKE = 5
_FEWEST_TICKS = 3
_MOST_COLORS = 1500
_BAR_WIDTH = 5  # cells
_FARTHEST = 3  # heights of a number, from the numbers to the bar


class ColorBar(NamedTuple):
    """A plot's key from colours to heights."""

    colors: Floats
    places: Floats
    """Of each colour along the bar. A block of one colour has the place of its middle."""
    paper: Floats
    ticks: Floats
    """(2, ticks): their places, in order, and their values."""
    distance: float
    """From its numbers, in cells."""


def find_color_bar(drawing: Drawing) -> ColorBar | None:
    """Upright or level, on any side."""
    outside = [number for number in drawing.numbers if drawing.frame.depths(number.centre) < 0]
    bars = []
    for axis in (0, 1):
        rest = outside
        while rest:
            first = rest[0]
            room = first.height if axis else first.length / 2 + first.height
            is_in_row = [abs(number.centre - first.centre)[1 - axis] < room for number in rest]
            row = sorted(compress(rest, is_in_row), key=lambda number: number.centre[axis])
            rest = list(compress(rest, np.logical_not(is_in_row)))
            if (ticks := _ticks(row, axis)) and (bar := _bar_beside(ticks, axis, drawing)):
                bars.append(bar)
    return min(bars, key=lambda bar: bar.distance, default=None)


def _ticks(row: list[Number], axis: int) -> list[Number]:
    """Nearly all of them, if those rise evenly; or all, if they rise at all. `axis` is 0 for a column."""
    places = np.array([number.centre[axis] for number in row])
    values = np.array([number.value for number in row])
    first, second = np.nonzero((places[:, None] - places > row[0].height) & (values[:, None] != values))
    slopes = (values[first] - values[second]) / (places[first] - places[second])
    agrees = abs((values - values[first, None]) / slopes[:, None] - (places - places[first, None])) < row[0].height / 3
    counts = agrees.sum(axis=1)
    if (
        len(row) > _FEWEST_TICKS
        and abs(np.sign(np.diff(values)).sum()) == len(row) - 1
        and counts.max(initial=0) < len(row)
    ):
        return row
    is_even = counts.max(initial=0) >= max(_FEWEST_TICKS, 0.6 * len(row))
    return list(compress(row, agrees[counts.argmax()])) if is_even else []


def _bar_beside(ticks: list[Number], axis: int, drawing: Drawing) -> ColorBar | None:
    places = np.array([number.centre[axis] for number in ticks])
    middle = np.median([number.centre[1 - axis] for number in ticks])
    reach = max(_FARTHEST * number.height + (0 if axis else number.length / 2) for number in ticks)
    cells = drawing.view.cells.swapaxes(0, axis)
    columns = np.arange(int(middle - reach), int(middle + reach)).clip(0, cells.shape[1] - 1)
    strip = cells[:, columns].astype(float)
    between = np.s_[int(places[0]) : int(places[-1]) + 1]
    asides = columns[1:-1] - middle
    paper = np.median(strip[between, 1:-1][:, abs(asides) < ticks[0].height], axis=(0, 1))

    # The bar is even from side to side, just beyond a straight edge.
    has_edge = np.linalg.norm(strip[:, 2:] - strip[:, :-2], axis=2) > 2 * MATCHED
    edges = np.flatnonzero(has_edge[between].mean(axis=0) > 0.7)
    is_even = ndimage.minimum_filter1d(has_edge[between].mean(axis=0) < 0.1, _BAR_WIDTH)
    is_beyond_edge = (asides[:, None] / (asides[edges] + 0.01) > 1).any(axis=1)
    is_outside = drawing.frame.depths(np.insert(columns[1:-1, None] * 1.0, axis, places.mean(), axis=1)) < 0
    is_varied = np.ptp(strip[between, 1:-1], axis=0).max(axis=1) > 3 * MATCHED
    found = np.flatnonzero(is_even & is_beyond_edge & is_outside & is_varied)
    if not len(found):
        return None
    column = found[abs(asides[found]).argmin()]

    # It runs on as far as that edge does.
    edge = edges[abs(edges - column).argmin()]
    is_bar = ndimage.binary_closing(has_edge[:, max(0, edge - 1) : edge + 2].any(axis=1), np.ones(_BAR_WIDTH))
    is_bar[between] = True
    runs, _ = ndimage.label(is_bar)
    rows = np.flatnonzero(runs == runs[between.start])
    for number in drawing.numbers:  # One over its end is a power of ten, or an offset, which cannot be read.
        along, aside = number.centre[axis], number.centre[1 - axis]
        if 0 < rows[0] - along < 2 * number.height and abs(aside - columns[column + 1]) < number.length / 2:
            return None
    is_inked = np.linalg.norm(strip[rows, column + 1] - paper, axis=1) > _ALIKE
    rows = rows if is_inked.mean() > 0.5 else rows[is_inked]  # A bar of lines is mostly blank, but a fill may be white.
    rows = rows[:: 1 + len(rows) // _MOST_COLORS]
    colors = strip[rows, column + 1]
    is_alike = np.linalg.norm(colors[:, None] - colors, axis=2) < _ALIKE
    middles = np.nanmedian(np.where(is_alike, rows, np.nan), axis=1)
    return ColorBar(colors, middles, paper, np.array([places, [number.value for number in ticks]]), abs(asides[column]))
