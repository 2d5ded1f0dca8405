"""Derives the heights of contour lines from a colour key, using the colour of each line or of the fills beside it."""

from dataclasses import replace

import numpy as np

from scenec.arrays import Floats
from scenec_plugins.contours.evidence.interval import ContourLevels
from scenec_plugins.contours.evidence.observations import HeightSource, Observation
from scenec_plugins.contours.key.color_key import ColorKey
from scenec_plugins.contours.key.matching import match_colors
from scenec_plugins.contours.linking import LinkedLines

_SIDE_OFFSET = 4  # cells
_SAMPLES = 40  # The number of colour samples on each line.
_MAX_COLOR_DISTANCE = 14  # An RGB distance.
_THIN_LINE_BLENDS = tuple(np.linspace(0, 0.7, 15))  # A thin line is blended with the white paper.
_LEVEL_TOLERANCE = 0.25  # A fraction of the contour interval.
_CERTAINTY = 0.9


def heights_from_colors(linked: LinkedLines, factor: float) -> list[Observation]:
    """Returns the heights that the map's colour key gives to the contour lines, multiplied by `factor`.

    A line is omitted if the key does not contain its colour, or on a filled map the colours beside it.
    """
    key = linked.sheet.key
    if key is None:
        return []
    network = linked.network
    lines = network.lines
    points = lines.starts[:, None] + (np.linspace(0, 1, _SAMPLES) * (lines.sizes[:, None] - 1)).astype(int)
    offsets = np.array([-_SIDE_OFFSET, 0, _SIDE_OFFSET])[:, None, None, None]
    behind, centre, front = linked.view.colors_at(lines.points[points] + offsets * lines.normals[points])
    if linked.sheet.fills:
        heights = _medians((_key_values(behind, key, (0,)) + _key_values(front, key, (0,))) / 2)
    else:
        strongest = np.argsort(np.linalg.norm(centre - front, axis=2), axis=1)[:, -_SAMPLES // 4 :]
        inks = np.take_along_axis(centre, strongest[..., None], axis=1)
        solid, thinned = (_medians(_key_values(inks, key, shades)) for shades in ((0,), _THIN_LINE_BLENDS))
        heights = solid if np.isnan(solid).mean() < 0.2 else thinned
    steps = abs(np.subtract(*heights[network.owners[network.across.pieces]]))
    is_step = steps > key.extent / 200
    if not is_step.any():
        return []
    step = np.quantile(steps[is_step], 0.5, weights=network.across.squares[is_step], method="inverted_cdf")
    heights = factor * _snap_to_even_levels(heights, float(step), lines.sizes)
    return [
        replace(
            Observation.on(points[line, _SAMPLES // 2], heights[line], network, HeightSource.COLOR),
            certainty=_CERTAINTY,
        )
        for line in np.flatnonzero(~np.isnan(heights))
    ]


def _key_values(colors: Floats, key: ColorKey, shades: tuple[float, ...]) -> Floats:
    """Returns the key's value for each colour, or NaN if the colour is absent or matches several distant entries."""
    matches = match_colors(colors.astype(np.uint8), key, shades, 2)
    return np.where(
        (matches.distances < _MAX_COLOR_DISTANCE) & (matches.spreads < 0.05 * key.extent), matches.values, np.nan
    )


def _medians(values: Floats) -> Floats:
    """Returns the median of each row, ignoring NaN. The result is NaN if at least half of the row is NaN."""
    counts = np.count_nonzero(~np.isnan(values), axis=1)
    return np.where(2 * counts > values.shape[1], np.sort(values)[np.arange(len(values)), counts // 2], np.nan)


def _snap_to_even_levels(heights: Floats, step: float, weights: np.ndarray) -> Floats:
    """Rounds the heights to evenly spaced levels about `step` apart, if nearly all of them are close to such levels."""
    known = ~np.isnan(heights)
    decade = 10 ** np.floor(np.log10(step))
    intervals = np.append(decade * np.array([1, 2, 2.5, 4, 5, 10]), step * np.linspace(0.8, 1.25, 200))
    phases = np.exp(2j * np.pi * heights[known] / intervals[:, None]) @ weights[known] / weights[known].sum()
    # Round levels are preferred, since a key gives only approximate values.
    is_round = (np.arange(len(intervals)) < 6) & (abs(np.log(intervals / step)) < 0.25)
    best = np.where(is_round, phases.real + 0.15, abs(phases) * (np.arange(len(intervals)) >= 6)).argmax()
    interval = float(f"{intervals[best]:.3g}")
    phase = 0 if is_round[best] else np.angle(np.exp(2j * np.pi * heights[known] / interval) @ weights[known])
    levels = ContourLevels(interval, float(f"{phase / (2 * np.pi) * interval:.3g}"))
    is_close = abs(levels.levels(heights) - levels.levels(heights).round()) < _LEVEL_TOLERANCE
    if is_close[known] @ weights[known] < 0.85 * weights[known].sum():
        return np.asarray(np.round(heights / decade, 1) * decade)
    return np.where(is_close, levels.heights(levels.levels(heights).round()).round(9), np.nan)
