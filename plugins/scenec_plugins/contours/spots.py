"""Spot heights: picks that lie between the lines, as the heights printed at summits do."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.bands import Limits
from scenec_plugins.contours.drawing import Drawing
from scenec_plugins.contours.levels import OFF_A_LEVEL
from scenec_plugins.contours.picks import Pick


def between_levels(picks: list[Pick], interval: float | None) -> list[Pick]:
    """Those whose heights no line can have. Lines are at multiples of the interval, unless most picks say otherwise."""
    if not interval or not picks:
        return []
    steps = np.array([pick.height for pick in picks]) / interval
    phase, count = Counter((steps % 1).round(2).tolist()).most_common(1)[0]
    steps -= phase * (2 * count > len(picks))
    return [pick for pick, off in zip(picks, np.abs(steps - steps.round()), strict=True) if off > OFF_A_LEVEL]


def on_rings(spots: list[Pick], drawing: Drawing, interval: float, base: float) -> list[Pick]:
    """A pick for each line that alone surrounds a spot height, which is taken to be a summit's."""
    found = []
    for spot in spots:
        around = drawing.shores[drawing.shores[:, 0] == drawing.bands[round(spot.y), round(spot.x)], 1]
        if len(around) == 1 and drawing.sides[around[0]] == 2 and around[0] not in drawing.lines_at_the_edge:
            y, x = drawing.points[drawing.point_lines == around[0]][0].round().tolist()
            found.append(replace(spot, x=x, y=y, height=spot.height - (spot.height - base) % interval))
    return found


def agreeing_with(spots: Sequence[Pick], limits: Limits, drawing: Drawing, heights: Floats) -> Limits:
    """Where all lines have one height, a spot height tells up from down. Elsewhere it must fit."""
    for number, spot in enumerate(spots):
        low, high = (limit[drawing.bands[round(spot.y), round(spot.x)]] for limit in limits)
        if spot.height < low or spot.height > high:
            if number or (level := np.nanmin(heights)) != np.nanmax(heights) or abs(spot.height - level) > high - low:
                raise spot.error(f"the spot height {spot} lies between lines of {low:g} and {high:g}; check the picks")
            limits = Limits(2 * level - limits.high, 2 * level - limits.low)
    return limits


def with_spots(drawing: Drawing, heights: Floats, spots: list[Pick]) -> tuple[Drawing, Floats]:
    """Each joins the drawing as a line of one point."""
    points = np.vstack([drawing.points, np.reshape([(spot.y, spot.x) for spot in spots], (-1, 2))])
    numbers = np.append(drawing.point_lines, np.arange(len(spots), dtype=np.int32) + len(heights))
    return replace(drawing, points=points, point_lines=numbers), np.append(heights, [spot.height for spot in spots])
