"""Gives heights to the lines that have no click, where the drawing settles them."""

from collections import Counter
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from scenec.errors import InputError
from scenec.spatial.rotation import Floats
from scenec_plugins.contours.bands import Limits, heights_on_shores
from scenec_plugins.contours.drawing import Drawing
from scenec_plugins.contours.evidence import evidence_of
from scenec_plugins.contours.inference import Nesting, Reading, cheapest_reading
from scenec_plugins.contours.picks import Pick
from scenec_plugins.contours.plate import plate_surface

OFF_A_LEVEL = 0.05  # of an interval
_MOST_LEVELS = 2000
_BOLD, _THIN = 1.5, 1.3  # times the usual line's ink
_CLOSE, _MOSTLY = 0.35, 0.6  # of an interval, and of a line
_NEARLY_ALL = 0.99
_STEP, _NODE_PIXELS = 2, 5  # pixels between samples, and between the nodes of the trial surface
_LONG = 30  # pixels


def interval_shown(drawing: Drawing, heights: Floats) -> float | None:
    """The step between neighbouring lines that both have a click, if it is always the same."""
    low, high = heights_on_shores(drawing, heights)
    steps = np.delete(high - low, list(nesting_of(drawing).broken))
    steps = steps[steps > 0]
    return float(steps.min()) if len(steps) and np.ptp(steps) < OFF_A_LEVEL * steps.min() else None


def inferred(
    drawing: Drawing,
    strength: NDArray[np.float32],
    heights: Floats,
    interval: float,
    ticked: frozenset[int],
    *,
    is_by_hand: bool,
) -> tuple[Floats, list[int]]:
    """All the heights that are now known; and the clicked lines that contradict each other."""
    lines = np.flatnonzero(~np.isnan(heights))
    base = heights[lines].min()
    steps = (heights[lines] - base) / interval
    if steps.max() > _MOST_LEVELS or np.abs(steps - steps.round()).max() > OFF_A_LEVEL or not steps.any():
        return heights, []
    nesting, clicked = (
        nesting_of(drawing)._replace(ticked=ticked),
        dict(zip(lines.tolist(), steps.round().astype(int).tolist(), strict=True)),
    )
    reading = cheapest_reading(nesting, clicked)
    bold = _boldness(drawing, strength)
    if period := not reading.overruled and _index_period(bold, clicked | reading.levels):
        reading = cheapest_reading(nesting, clicked, bold, period)
    # Someone who has clicked until the plain rules leave next to no doubt is not second-guessed.
    is_sure = is_by_hand and np.isin(drawing.point_lines, [*clicked, *reading.levels]).mean() > _NEARLY_ALL
    if (
        not reading.overruled
        and nesting.sides.keys() - (settled := clicked | (reading.levels if is_sure else {})).keys()
    ):
        weighed = cheapest_reading(
            nesting, settled, bold if period else None, period or (1, 0), evidence_of(drawing, nesting)
        )
        reading = Reading(settled | weighed.levels, [])
    heights = heights.copy()
    heights[list(reading.levels)] = base + interval * np.array(list(reading.levels.values()))
    return heights, reading.overruled


def from_the_surface(drawing: Drawing, heights: Floats, interval: float) -> Floats:
    """A line in doubt takes a level where the surface through the other lines keeps close to it."""
    if np.nanmin(heights) == np.nanmax(heights):
        return heights
    is_known = ~np.isnan(heights)[drawing.point_lines]
    known = replace(drawing, points=drawing.points[is_known], point_lines=drawing.point_lines[is_known])
    unlimited = Limits(*np.full((2, known.bands.max() + 1), np.nan))
    surface = plate_surface(
        known,
        heights,
        unlimited,
        interval,
        (_STEP, _STEP),
        lambda done: None,
        known.lines.size // _NODE_PIXELS**2 + 100,
    )
    found = (
        ndimage.map_coordinates(surface, drawing.points.T / _STEP, order=1, mode="nearest")
        - (base := np.nanmin(heights))
    ) / interval
    levels = np.nan_to_num(ndimage.median(found, drawing.point_lines, np.arange(len(heights)))).round()
    near = np.bincount(drawing.point_lines, np.abs(found - levels[drawing.point_lines]) < _CLOSE, len(heights))
    is_settled = near > np.maximum(_LONG, _MOSTLY * np.bincount(drawing.point_lines, minlength=len(heights)))
    return np.asarray(np.where(np.isnan(heights) & is_settled, base + levels * interval, heights))


def contradiction(lines: list[int], chosen: dict[int, Pick], interval: float) -> InputError:
    picks = sorted((chosen[line] for line in lines), key=lambda pick: pick.height)
    names = " and ".join(map(str, picks[:5]))
    return picks[0].error(f"no ground with a line every {interval:g} fits {names} and the other clicks; check them")


def nesting_of(drawing: Drawing) -> Nesting:
    bands, lines = drawing.shores[np.argsort(drawing.shores[:, 1], kind="stable")].T
    counts, boxes = drawing.sides[lines], ndimage.find_objects(drawing.bands)
    sides = {
        line: tuple(sorted(pair, key=lambda band: -drawing.bands[boxes[band - 1]].size))
        for line, pair in zip(lines[counts == 2][::2].tolist(), bands[counts == 2].reshape(-1, 2).tolist(), strict=True)
    }
    is_long = np.bincount(drawing.point_lines, minlength=len(drawing.sides))[lines] > _LONG
    return Nesting(sides, sides.keys() - drawing.lines_at_the_edge, set(bands[(counts == 1) & is_long].tolist()))


def _boldness(drawing: Drawing, strength: NDArray[np.float32]) -> dict[int, bool]:
    """Whether each line is an index line, for those that are clearly one thing or the other."""
    ink = ndimage.map_coordinates(ndimage.gaussian_filter(strength, 1.2), drawing.points.T, order=1)
    lines, counts = np.unique(drawing.point_lines, return_counts=True)
    ratios = np.asarray(ndimage.median(ink, drawing.point_lines, lines)) / np.quantile(ink, 0.4)
    is_clear = (counts > _LONG) & ((ratios > _BOLD) | (ratios < _THIN))
    return dict(zip(lines[is_clear].tolist(), (ratios[is_clear] > _BOLD).tolist(), strict=True))


def _index_period(bold: dict[int, bool], levels: dict[int, int]) -> tuple[int, int] | None:
    """Every how many levels a line is bold, and from which; if the lines known so far bear that out."""
    known = [(levels[line], is_bold) for line, is_bold in bold.items() if line in levels]
    for period in (5, 4, 10, 2):
        for phase, _ in Counter(level % period for level, is_bold in known if is_bold).most_common(1):
            if np.mean([(level % period == phase) == is_bold for level, is_bold in known]) > 0.85:
                return period, phase
    return None
