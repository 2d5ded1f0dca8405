"""Relates picks (heights that the user gave for points) to contour lines.

A click is snapped to its line, and no line is numbered or suggested twice.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from scenec.arrays import Floats
from scenec.contouring.arrays import Ints
from scenec.spatial.links import components
from scenec_plugins.contours.check.suggestions import suggested_picks
from scenec_plugins.contours.evidence.interval import ContourLevels
from scenec_plugins.contours.evidence.observations import ON_LINE_DISTANCE, Observation, Pick
from scenec_plugins.contours.evidence.picks import picks_as_observations
from scenec_plugins.contours.linking import LinkedLines
from scenec_plugins.contours.options import ContourOptions

_SAME_PIXEL = 1.5  # pixels
_PICK_REACH = 0.08  # The distance within which a pick corrects a broken map, as a fraction of the map's longer side.
_NO_LINE = -1


def snapped_pick(pick: Pick, reach: float, linked: LinkedLines | None, options: ContourOptions) -> Pick:
    """Snaps a point that the user gave a contour's height to the nearest line, if that is within `reach` pixels.

    A pick on a scan is not moved, since its own line may not have been found.
    """
    if not linked or linked.sheet.fills or linked.noise.exactness < 0.5:
        return pick
    item = _located(pick, linked, options)
    if not item or item.is_on_line or item.distance * linked.view.scale > reach or _is_between_levels(pick, options):
        return pick
    y, x = linked.view.to_pixels(linked.network.lines.points[item.point]).tolist()
    return replace(pick, x=round(x, 1), y=round(y, 1))


def pick_reach(linked: LinkedLines, options: ContourOptions) -> float:
    """Returns the radius in pixels around a known height within which another from the user would add little."""
    # On a clean drawing the very next line may need a pick, but on a scan it seldom does.
    return max(_PICK_REACH * max(linked.view.extent) * (1 - linked.noise.exactness), options.search_radius)


def replaced_picks(
    old: Sequence[Pick], new: Sequence[Pick], linked: LinkedLines | None, options: ContourOptions
) -> list[Pick]:
    """Returns the old picks that are at the same pixel as a new pick, or on the same contour line."""
    lines = _lines_of([*old, *new], linked, options) if linked else [_NO_LINE] * (len(old) + len(new))
    renumbered = set(lines[len(old) :]) - {_NO_LINE}
    return [
        pick
        for pick, line in zip(old, lines, strict=False)
        if line in renumbered or any(math.hypot(pick.x - other.x, pick.y - other.y) < _SAME_PIXEL for other in new)
    ]


def new_suggestions(
    positions: Floats, gains: Floats, picks: Sequence[Pick], linked: LinkedLines, options: ContourOptions
) -> list[tuple[int, int]]:
    """Returns the best pixels for the user to add a height at, except on a line or near a point that was given one."""
    network = linked.network
    if picks:
        points = network.points_near(positions)
        is_new = ~np.isin(_line_numbers(linked)[network.pieces[points]], _lines_of(picks, linked, options))
        picked = linked.view.to_cells(np.array([(pick.y, pick.x) for pick in picks]))
        distances = KDTree(picked).query(network.lines.points[points])[0]
        gains = gains * (is_new & (distances * linked.view.scale > pick_reach(linked, options)))
    return suggested_picks(positions, gains, linked) if gains.any() else []


def _lines_of(picks: Sequence[Pick], linked: LinkedLines, options: ContourOptions) -> list[int]:
    """Returns the number of the line that each pick is on, or `_NO_LINE` for a spot height."""
    numbers = _line_numbers(linked)[linked.network.pieces]
    lines = []
    for pick in picks:
        item = _located(pick, linked, options)
        is_spot = item and item.distance > ON_LINE_DISTANCE and _is_between_levels(pick, options)
        lines.append(int(numbers[item.point]) if item and item.is_on_line and not is_spot else _NO_LINE)
    return lines


def _located(pick: Pick, linked: LinkedLines, options: ContourOptions) -> Observation | None:
    """Returns a pick's position among the lines, or None if it is outside the region that is read."""
    pixel = np.array([pick.y, pick.x]) - linked.view.corner
    is_inside = ((pixel >= -0.5) & (pixel <= linked.view.extent)).all()
    return picks_as_observations([pick], linked, options.search_radius)[0] if is_inside else None


def _is_between_levels(pick: Pick, options: ContourOptions) -> bool:
    return bool(options.interval and not ContourLevels(options.interval).contains(pick.height))


def _line_numbers(linked: LinkedLines) -> Ints:
    """Returns a number for each piece of line. Pieces share a number if they certainly belong to the same contour."""
    first, second = linked.network.along[0][:, linked.is_certain_join]
    return components(len(linked.network.sizes), first, second)
