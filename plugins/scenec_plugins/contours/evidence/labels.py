"""Determines whether each number on a map may be the label of a contour line or a spot height."""

from dataclasses import replace

import numpy as np

from scenec.arrays import Floats
from scenec.contouring.arrays import group_means
from scenec_plugins.contours.boxes import Box
from scenec_plugins.contours.evidence.observations import HeightSource, Observation
from scenec_plugins.contours.evidence.symbols import SYMBOL_DISTANCE, Symbol, find_symbol
from scenec_plugins.contours.linking import LinkedLines
from scenec_plugins.contours.masks import box_mask
from scenec_plugins.contours.text.numbers import Number

# Distances, as multiples of the number's text height
_INLINE_OFFSET = 0.6
_MAX_OFFSET = 1.4
_BOLD_BONUS = 0.45
_MAX_END_DISTANCE = 2.0
_PARALLEL_COSINE = 0.8  # The cosine of the largest angle between a label and its line.
_SPOT_COSINE = 0.87  # The cosine of the largest angle of a spot height, whose box may be inexact.
# The probability that a number is a height, by its length. Rings and dashes can be misread as single digits.
_PRIOR_BY_LENGTH = {1: 0.4, 2: 0.8}
_PRIOR_AMONG_WORDS = 0.4
_PRIOR_WITHOUT_SYMBOL = 0.6
_MIN_CERTAINTY = 0.1


def possible_heights(linked: LinkedLines, factor: float) -> list[list[Observation]]:
    """Returns the candidate interpretations of each number on a map: as a contour label, and then as a spot height.

    The printed values are multiplied by `factor`.
    """
    view = linked.view
    boxes = {number: view.box_in_cells(number.box) for number in linked.sheet.numbers}
    on_axes = {
        number
        for ticks in linked.sheet.tick_rows
        if _is_an_axis(ticks.numbers, boxes, linked)
        for number in ticks.numbers
    }
    boxes = {number: box for number, box in boxes.items() if number not in on_axes}
    inside = {number: box for number, box in boxes.items() if linked.frame.depths(box.centre) > 0}
    along = {number: found for number, box in inside.items() if (found := _parallel_line_point(box, linked))}
    # A map puts its labels either in its lines or beside them.
    weights = np.array([_prior(number, number.value, linked) ** 3 * number.certainty for number in along])
    are_beside = 2 * weights @ [distance > _INLINE_OFFSET for _, distance in along.values()] > weights.sum()
    summits = _Summits(linked)
    wording = [view.box_in_cells(text.box) for text in linked.sheet.texts if text.is_wording]
    is_lettering = box_mask([*boxes.values(), *wording], view.cells.shape, margin=0.05)
    possibilities = []
    for number, box in boxes.items():
        point, distance = along.get(number, (None, np.inf))
        if distance > _INLINE_OFFSET and not (are_beside and point is not None):
            point = _interrupted_line_point(box, linked) if box.is_horizontal else None
        roles = []
        may_be_spot = box.direction[1] > _SPOT_COSINE and number in inside
        symbol = find_symbol(view.cells, box, is_lettering) if may_be_spot else None
        # A label may have a dot or a small ring beside it by chance, but a spot height is seldom a multiple of 10.
        if point is not None and not (symbol and symbol.is_distinct and number.value % 10):
            roles.append(replace(Observation.on(point, 0, linked.network, HeightSource.LABEL), blur=box.height / 4))
        if may_be_spot:
            roles.append(_spot_height(box, symbol, linked, summits, has_unit=bool(number.unit)))
        for value, probability in number.readings.items():
            certainty = probability * _prior(number, value, linked)
            if roles and certainty > _MIN_CERTAINTY:
                possibilities.append(
                    [
                        replace(item, height=factor * value, certainty=item.certainty * certainty, number=number)
                        for item in roles
                    ]
                )
    return possibilities


def _prior(number: Number, value: float, linked: LinkedLines) -> float:
    """Returns the prior probability that a number is a height, judged by its length and by any words beside it.

    A short number is more credible on a clean drawing, which has fewer stray marks that could be misread.
    """
    misread_probability = 1 - _PRIOR_BY_LENGTH.get(len(f"{value:g}") + len(number.unit), 1)
    return (1 - misread_probability * (1 - linked.noise.exactness / 2)) * (1 if number.is_alone else _PRIOR_AMONG_WORDS)


def _is_an_axis(numbers: list[Number], boxes: dict[Number, Box], linked: LinkedLines) -> bool:
    """Tests whether a row of numbers labels an axis along the map's frame, rather than the ends of contour lines."""
    row = [boxes[number] for number in numbers if number in boxes]
    is_at_the_edge = all(linked.frame.depths(box.centre) < 2 * box.height for box in row)
    return len(row) > 2 and is_at_the_edge and 2 * sum(_nearby_line_end(box, linked) is None for box in row) >= len(row)


def _parallel_line_point(box: Box, linked: LinkedLines) -> tuple[int, float] | None:
    """Returns the index of the nearest contour point at which the line runs parallel to a printed number, or None.

    Also returns the point's distance to the side of the number, in text heights.
    """
    network = linked.network
    reach = box.length / 2 + box.height
    points = _points_around(box, linked)
    offsets = network.lines.points[points] - box.centre
    along = abs(offsets @ box.direction) / reach
    side_offsets = abs(offsets @ box.up) / box.height
    is_near = (
        (along < 1) & (side_offsets < _MAX_OFFSET) & (abs(network.lines.normals[points] @ box.up) > _PARALLEL_COSINE)
    )
    if not is_near.any():
        return None
    costs = side_offsets + 0.3 * along
    if linked.index_lines:
        costs -= _BOLD_BONUS * linked.is_bold[network.pieces[points]]
    best = np.where(is_near, costs, np.inf).argmin()
    return int(points[best]), float(side_offsets[best])


def _interrupted_line_point(box: Box, linked: LinkedLines) -> int | None:
    """Returns the index of a point on the contour line that runs into a horizontal label, or None if that is ambiguous.

    The label may be in a gap of the line or at its end.
    """
    lines = linked.network.lines
    points = _points_around(box, linked)
    distances = np.hypot(*(lines.points[points] - box.centre).T)
    nearest = points[distances.argmin()]
    other_distances = distances[lines.owners[points] != lines.owners[nearest]]
    if distances.min() < min(_INLINE_OFFSET * box.height, other_distances.min(initial=np.inf) / 2):
        return int(nearest)
    return _nearby_line_end(box, linked)


def _nearby_line_end(box: Box, linked: LinkedLines) -> int | None:
    """Returns the end of the contour line beside a number, or None unless exactly one end is near."""
    lines = linked.network.lines
    gaps = (abs(lines.points[lines.ends] - box.centre) - box.half_size).clip(0)
    near = lines.ends[np.hypot(*gaps.T) < _MAX_END_DISTANCE * box.height]
    return int(near[0]) if len(near) == 1 else None


def _points_around(box: Box, linked: LinkedLines) -> np.ndarray:
    along = np.linspace(-1, 1, 9)[:, None, None] * (box.length / 2 + box.height) * box.direction
    across = np.linspace(-1, 1, 7)[:, None] * box.height * box.up
    return np.unique(linked.network.points_near(box.centre + along + across))


class _Summits:
    """Finds the centres of closed contour lines, which are likely positions for spot heights."""

    def __init__(self, linked: LinkedLines) -> None:
        lines = linked.network.lines
        centres = np.column_stack([group_means(lines.owners, axis, len(lines.sizes)) for axis in lines.points.T])
        self._centres = centres[lines.is_ring]
        self._sizes = lines.sizes[lines.is_ring]

    def near(self, box: Box, reach: Floats) -> Floats | None:
        """Returns the centre of the smallest closed contour line near a number, or None if there is none."""
        is_near = (self._sizes < 4 * box.length) & (abs(self._centres - box.centre) < reach).all(axis=1)
        return np.asarray(self._centres[is_near][self._sizes[is_near].argmin()]) if is_near.any() else None


def _spot_height(
    box: Box, symbol: Symbol | None, linked: LinkedLines, summits: _Summits, *, has_unit: bool
) -> Observation:
    """Creates a spot height for a printed number, at its symbol, or else in a small closed contour beside it.

    If there is neither, the spot height is at the centre of the text.
    """
    if symbol:
        return replace(Observation.at(symbol.position, 0, linked.network, HeightSource.SPOT), blur=box.height / 4)
    summit = summits.near(box, box.half_size + SYMBOL_DISTANCE * box.height)
    spot = Observation.at(box.centre if summit is None else summit, 0, linked.network, HeightSource.SPOT)
    blur = box.height / 2 if summit is not None else box.height + box.length / 3
    return replace(spot, blur=blur, certainty=1 if has_unit else _PRIOR_WITHOUT_SYMBOL)
