"""Finds the contour lines that already have a pick, so that a line is neither numbered twice nor suggested again."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from scenec.arrays import Floats
from scenec.contouring.arrays import Ints
from scenec.spatial.links import components
from scenec_plugins.contours.check.suggestions import suggested_picks
from scenec_plugins.contours.evidence.interval import ContourLevels
from scenec_plugins.contours.evidence.observations import ON_LINE_DISTANCE, Pick
from scenec_plugins.contours.evidence.picks import picks_as_observations
from scenec_plugins.contours.linking import LinkedLines
from scenec_plugins.contours.options import ContourOptions

_SAME_PIXEL = 1.5  # pixels
_PICK_REACH = 0.08  # The distance within which a pick corrects a broken map, as a fraction of the map's longer side.
_NO_LINE = -1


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
    """Returns the pixels at which a pick would help most, other than those on a picked line or beside a pick."""
    network = linked.network
    if picks:
        points = network.points_near(positions)
        is_new = ~np.isin(_line_numbers(linked)[network.pieces[points]], _lines_of(picks, linked, options))
        picked = linked.view.to_cells(np.array([(pick.y, pick.x) for pick in picks]))
        distances = KDTree(picked).query(network.lines.points[points])[0]
        # On a clean drawing the very next line may need a pick, but on a scan it would add little.
        reach = _PICK_REACH * max(network.nearest.shape) * (1 - linked.noise.exactness)
        gains = gains * (is_new & (distances > max(reach, options.search_radius / linked.view.scale)))
    return suggested_picks(positions, gains, linked) if gains.any() else []


def _lines_of(picks: Sequence[Pick], linked: LinkedLines, options: ContourOptions) -> list[int]:
    """Returns the number of the line that each pick is on, or `_NO_LINE` for a spot height."""
    numbers = _line_numbers(linked)[linked.network.pieces]
    levels = ContourLevels(options.interval) if options.interval else None
    lines = []
    for pick in picks:
        pixel = np.array([pick.y, pick.x]) - linked.view.corner
        line = _NO_LINE
        if ((pixel >= 0) & (pixel <= linked.view.extent)).all():
            (item,) = picks_as_observations([pick], linked, options.search_radius)
            is_spot = levels and item.distance > ON_LINE_DISTANCE and not levels.contains(pick.height)
            line = int(numbers[item.point]) if item.is_on_line and not is_spot else _NO_LINE
        lines.append(line)
    return lines


def _line_numbers(linked: LinkedLines) -> Ints:
    """Returns a number for each piece of line. Pieces share a number if they certainly belong to the same contour."""
    first, second = linked.network.along[0][:, linked.is_certain_join]
    return components(len(linked.network.sizes), first, second)
