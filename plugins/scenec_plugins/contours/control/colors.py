"""Gives lines their heights by a plot's colour bar."""

import numpy as np
from scipy.spatial import KDTree

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.control.color_bar import MATCHED, ColorBar, find_color_bar
from scenec_plugins.contours.control.heights import Control, Source
from scenec_plugins.contours.drawing import Drawing

_BESIDE_A_LINE = 4  # cells
_SAMPLES = 40  # on each line
_STEPS = np.array([0.75, 0.8, 1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7.5, 8, 10, 12])  # times a power of ten
_NEAR = 0.3  # of a step


def read_colors(drawing: Drawing) -> list[Control]:
    """By the fills beside each line, or else by its own ink."""
    network = drawing.network
    lines = drawing.network.lines
    bar = find_color_bar(drawing)
    if bar is None:
        return []
    points = lines.starts[:, None] + (np.linspace(0, 1, _SAMPLES) * (lines.sizes[:, None] - 1)).astype(int)
    asides = np.array([-_BESIDE_A_LINE, 0, _BESIDE_A_LINE])[:, None, None, None]
    behind, own, front = drawing.view.colors_at(lines.points[points] + asides * lines.normals[points])
    if np.mean(np.linalg.norm(front - bar.paper, axis=2) > MATCHED) > 0.5:
        places = _medians((_places_of(behind, bar) + _places_of(front, bar)) / 2)
    else:  # The boldest cells of a line show its ink least thinned.
        boldest = np.argsort(np.linalg.norm(own - bar.paper, axis=2), axis=1)[:, -_SAMPLES // 5 :]
        places = _medians(_places_of(np.take_along_axis(own, boldest[..., None], axis=1), bar))
    steps = abs(np.subtract(*places[network.owners[network.across.pieces]]))
    if not (steps > 1).any():
        return []
    step = np.quantile(steps[steps > 1], 0.5, weights=network.across.squares[steps > 1], method="inverted_cdf")
    heights = _heights_at(places, step, bar)
    known = np.flatnonzero(~np.isnan(heights))
    return [Control.on(points[line, _SAMPLES // 2], heights[line], network, Source.COLOR) for line in known]


def _places_of(colors: Floats, bar: ColorBar) -> Floats:
    """NaN for a colour that the bar lacks."""
    distances, entries = KDTree(bar.colors).query(colors)
    return np.where(distances < MATCHED, bar.places[entries], np.nan)


def _medians(values: Floats) -> Floats:
    """Of each row that is known for the most part."""
    counts = np.count_nonzero(~np.isnan(values), axis=1)
    return np.where(2 * counts > values.shape[1], np.sort(values)[np.arange(len(values)), counts // 2], np.nan)


def _heights_at(places: Floats, step: float, bar: ColorBar) -> Floats:
    """Rounded, since places are read only roughly. `step` is the usual distance from line to line on the bar."""
    ticks, values = bar.ticks
    slope, offset = np.polyfit(ticks, values, 1)
    if abs((values - offset) / slope - ticks).max() > max(
        3, _NEAR * step
    ):  # Uneven levels are known only at the ticks.
        distances = abs(places[:, None] - ticks)
        return np.where(distances.min(axis=1) < _NEAR * step, values[distances.argmin(axis=1)], np.nan)
    heights = offset + slope * places
    rough = abs(slope) * step
    rounds = _STEPS * 10 ** np.floor(np.log10(rough))
    # Lines are at multiples of the step, or else at one of the ticks and at whole steps from it.
    ladders = [(each, base) for each in rounds[abs(np.log(rounds / rough)) < _NEAR] for base in (0, values[0])]
    interval, base = max(ladders, key=lambda ladder: np.nansum(np.cos(2 * np.pi * (heights - ladder[1]) / ladder[0])))
    levels = (heights - base) / interval
    return np.where(abs(levels - levels.round()) < _NEAR, (base + levels.round() * interval).round(9), np.nan)
