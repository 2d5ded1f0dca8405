"""Reads a plot's colour bar, and by it the heights of the lines."""

from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.control.heights import Control, Source
from scenec_plugins.contours.control.interval import ROUND_STEPS
from scenec_plugins.contours.control.numbers import Number
from scenec_plugins.contours.drawing import Drawing

_FEWEST_TICKS = 3
_ALIKE, _MATCHED = 5, 14  # distances between colours, of 255
_BAR_WIDTH, _BESIDE_A_LINE = 5, 4  # cells
_FARTHEST = 3  # heights of a number, from the numbers to the bar
_SAMPLES = 40  # on each line


class ColorBar(NamedTuple):
    colors: Floats
    heights: Floats
    paper: Floats
    distance: float
    """From its numbers, in cells."""

    def heights_of(self, colors: Floats) -> Floats:
        """NaN for a colour that the bar lacks."""
        distances, entries = KDTree(self.colors).query(colors)
        return np.where(distances < _MATCHED, self.heights[entries], np.nan)


def read_colors(drawing: Drawing) -> list[Control]:
    """The heights that a colour bar gives to lines, by the fills beside them or by their own ink."""
    lines = drawing.network.lines
    bar = _find_bar(drawing)
    if bar is None:
        return []
    points = lines.starts[:, None] + (np.linspace(0, 1, _SAMPLES) * (lines.sizes[:, None] - 1)).astype(int)
    asides = np.array([-_BESIDE_A_LINE, 0, _BESIDE_A_LINE])[:, None, None, None]
    behind, own, front = drawing.view.colors_at(lines.points[points] + asides * lines.normals[points])
    heights = (bar.heights_of(behind) + bar.heights_of(front)) / 2
    if not np.isnan(heights).mean() < 0.5 < np.mean(np.linalg.norm(front - bar.paper, axis=2) > _MATCHED):
        # The boldest cells of a line show its ink least thinned.
        boldest = np.argsort(np.linalg.norm(own - bar.paper, axis=2), axis=1)[:, -_SAMPLES // 5 :]
        heights = bar.heights_of(np.take_along_axis(own, boldest[..., None], axis=1))
    heights = _on_levels(_medians(heights), drawing)
    known = np.flatnonzero(~np.isnan(heights))
    return [Control.on(points[line, _SAMPLES // 2], heights[line], drawing.network, Source.COLOR) for line in known]


def _medians(values: Floats) -> Floats:
    """Of each row that is known for the most part."""
    counts = np.count_nonzero(~np.isnan(values), axis=1)
    return np.where(2 * counts > values.shape[1], np.sort(values)[np.arange(len(values)), counts // 2], np.nan)


def _on_levels(heights: Floats, drawing: Drawing) -> Floats:
    """Colours are read only roughly, so they are rounded to the step between neighbours."""
    network = drawing.network
    steps = abs(np.subtract(*heights[network.owners[network.across.pieces]]))
    is_step = steps > 0.01 * np.nanmax(steps, initial=0, where=~np.isnan(steps))
    if not is_step.any():
        return heights * np.nan
    rough = np.quantile(steps[is_step], 0.5, weights=network.across.squares[is_step], method="inverted_cdf")
    rounds = np.append(ROUND_STEPS, (1.5, 3, 6, 7.5, 8, 10)) * 10 ** np.floor(np.log10(rough))
    step = rounds[abs(np.log(rounds / rough)).argmin()]
    phase = np.round(np.angle(np.nansum(np.exp(2j * np.pi * heights / step))) / np.pi) / 2
    levels = heights / step - phase
    return np.where(abs(levels - levels.round()) < 0.3, (levels.round() + phase) * step, np.nan)


def _find_bar(drawing: Drawing) -> ColorBar | None:
    """A strip of changing colour outside the frame, beside a row or column of evenly rising numbers."""
    outside = [number for number in drawing.numbers if drawing.frame.depths(number.centre) < 0]
    bars = []
    for axis in (0, 1):
        rest = outside
        while rest:
            first = rest[0]
            room = first.height if axis else first.length / 2 + first.height
            is_in_row = [abs(number.centre - first.centre)[1 - axis] < room for number in rest]
            row = list(compress(rest, is_in_row))
            rest = list(compress(rest, np.logical_not(is_in_row)))
            if (ticks := _ticks(row, axis)) and (bar := _bar_beside(ticks, axis, drawing)):
                bars.append(bar)
    return min(bars, key=lambda bar: bar.distance, default=None)


def _ticks(row: list[Number], axis: int) -> list[Number]:
    """The most of them whose values rise evenly with their places. `axis` is 0 for a column."""
    places = np.array([number.centre[axis] for number in row])
    values = np.array([number.value for number in row])
    first, second = np.nonzero((places[:, None] - places > row[0].height) & (values[:, None] != values))
    slopes = (values[first] - values[second]) / (places[first] - places[second])
    agrees = abs((values - values[first, None]) / slopes[:, None] - (places - places[first, None])) < row[0].height / 3
    counts = agrees.sum(axis=1)
    return list(compress(row, agrees[counts.argmax()])) if counts.max(initial=0) >= _FEWEST_TICKS else []


def _bar_beside(ticks: list[Number], axis: int, drawing: Drawing) -> ColorBar | None:
    cells = drawing.view.cells.swapaxes(0, axis)
    places = np.array([number.centre[axis] for number in ticks])
    middle = np.median([number.centre[1 - axis] for number in ticks])
    reach = max(_FARTHEST * number.height + (0 if axis else number.length / 2) for number in ticks)
    columns = np.arange(int(middle - reach), int(middle + reach)).clip(0, cells.shape[1] - 1)
    strip = cells[int(places.min()) : int(places.max()) + 1, columns].astype(float)
    paper = np.median(strip[:, abs(columns - middle) < ticks[0].height], axis=(0, 1))

    # The bar is even from side to side, just beyond a straight edge.
    evenness = np.mean(np.linalg.norm(strip[:, 2:] - strip[:, :-2], axis=2) < 2 * _MATCHED, axis=0)
    is_edge = evenness < 0.3
    is_even = ndimage.minimum_filter1d(evenness > 0.9, _BAR_WIDTH)
    asides = columns[1:-1] - middle
    is_beyond_edge = (
        np.where(asides > 0, np.cumsum(is_edge & (asides > 0)), np.cumsum((is_edge & (asides < 0))[::-1])[::-1]) > 0
    )
    is_outside = drawing.frame.depths(np.insert(columns[1:-1, None] * 1.0, axis, places.mean(), axis=1)) < 0
    is_varied = np.ptp(strip[:, 1:-1], axis=0).max(axis=1) > 3 * _MATCHED
    found = asides[is_even & is_beyond_edge & is_outside & is_varied]
    if not len(found):
        return None
    aside = found[abs(found).argmin()]

    beyond = np.ptp(places) / (len(ticks) - 1)
    rows = np.arange(max(0, int(places.min() - beyond)), min(len(cells), int(places.max() + beyond)))
    colors = cells[rows, round(middle + aside)].astype(float)
    is_shown = np.linalg.norm(colors - paper, axis=1) > _ALIKE
    is_between = (rows > places.min()) & (rows < places.max())
    is_shown |= is_between & (is_shown[is_between].mean() > 0.5)  # A fill may be as white as the paper.
    rows, colors = rows[is_shown], colors[is_shown]
    # A block of one colour stands for the height at its middle.
    is_alike = np.linalg.norm(colors[:, None] - colors, axis=2) < _ALIKE
    scale = np.polynomial.Polynomial.fit(places, [number.value for number in ticks], 1)
    return ColorBar(colors, scale(np.nanmedian(np.where(is_alike, rows, np.nan), axis=1)), paper, abs(aside))
