"""Finds rows and columns of numbers that label a colour bar, a scale bar or an axis."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats
from scenec_plugins.contours.boxes import Text
from scenec_plugins.contours.text.numbers import Number

_AXIS_COSINE = 0.97  # The cosine of the largest angle between a tick label and a row or column.
_MAX_OFFSET = 0.45  # How far a label may lie from its position on a linear scale, in text heights.
_MIN_CERTAINTY = 0.1
_CONFIDENT = 0.8
_MAX_GROUP_SIZE = 80
_MAX_SEQUENCES = 150  # Numbers scattered over a large sheet line up by chance.
_WIDEST_GAP = 40  # text heights
_MULTIPLIER = re.compile(r"(?:[1l]e|[x\u00d7*]10\^?)(-?[1-9]\d?)")
_OFFSET = re.compile(r"([+-]\d+(?:\.\d+)?e-?\d{1,2})$")


class Ticks(NamedTuple):
    """Represents a row or a column of numbers whose values rise or fall with their position, as on an axis."""

    axis: int
    """The image axis along which the numbers are arranged: 0 for a column, and 1 for a row."""
    numbers: list[Number]
    """The numbers, sorted by their position along the axis."""
    values: Floats
    is_linear: bool

    @property
    def positions(self) -> Floats:
        """The pixel coordinate of each tick label along the plot's axis."""
        return np.array([number.box.centre[self.axis] for number in self.numbers])

    @property
    def height(self) -> float:
        """The median text height of the numbers, in pixels."""
        return float(np.median([number.box.height for number in self.numbers]))

    @property
    def span(self) -> tuple[float, float]:
        """The smallest and the largest coordinate that the numbers cover across the axis."""
        centres, sizes = np.array([(n.box.centre, n.box.half_size) for n in self.numbers])[..., 1 - self.axis].T
        return float((centres - sizes).min()), float((centres + sizes).max())

    @property
    def slope(self) -> float:
        """The change in the labelled value per pixel along the axis, fitted by least squares."""
        return float(np.polyfit(self.positions, self.values, 1)[0])


def find_ticks(numbers: Sequence[Number]) -> list[Ticks]:
    """Returns every row or column of two or more numbers that could label an axis or a bar, with the longest first."""
    # A zero looks the same at any angle.
    aligned = [
        candidate for candidate in numbers if abs(candidate.box.direction).max() > _AXIS_COSINE or not candidate.value
    ]
    aligned = [candidate for candidate in aligned if candidate.certainty > _MIN_CERTAINTY]
    found = {}
    for axis in (0, 1):
        for group in _aligned_groups(aligned, axis):
            for ticks in _sequences(group, axis):
                found[axis, *ticks.numbers] = ticks
    return sorted(found.values(), key=lambda ticks: -len(ticks.numbers))[:_MAX_SEQUENCES]


def fitted_line(known_x: Floats, known_y: Floats, x: Floats) -> Floats:
    """Evaluates the least-squares line through some points at `x`."""
    return np.asarray(np.polyval(np.polyfit(known_x, known_y, 1), x), float)


def scaled_values(ticks: Ticks, ends: Floats, texts: Sequence[Text]) -> Floats | None:
    """Returns the values of tick labels, after applying any multiplier ("1e6") or offset printed at an end of the
    scale.

    Returns None if the values cannot be known.
    """
    values = ticks.values
    if set(values) <= set(range(100, 110)) and len(values) < 7 and (abs(np.diff(values)) == 1).all():
        return None  # The powers of ten on a logarithmic scale are read like this.
    for text in texts:
        along, across = text.box.centre[:: -1 if ticks.axis else 1]
        reach = text.box.half_size[:: -1 if ticks.axis else 1] + ticks.height * np.array([2.5, 4])
        if abs(along - ends).min() < reach[0] and ticks.span[0] - reach[1] < across < ticks.span[1] + reach[1]:
            string = text.string.replace(" ", "")
            if power := _MULTIPLIER.match(string):
                values = values * 10.0 ** int(power[1])
            elif literal := re.fullmatch(r"[x\u00d7](100+)", string):
                values = values * int(literal[1])
            elif re.fullmatch(r"[x\u00d7]10\D?", string):
                return None
            if offset := _OFFSET.search(string):
                values = values + float(offset[1])
    return values


def _aligned_groups(numbers: Sequence[Number], axis: int) -> list[list[Number]]:
    ordered = sorted(numbers, key=lambda number: number.box.centre[axis])
    centres = np.array([number.box.centre[1 - axis] for number in ordered])
    sizes = np.array([number.box.half_size[1 - axis] for number in ordered])
    heights = np.array([number.box.height for number in ordered])
    is_aligned = abs(centres[:, None] - centres) < np.maximum(sizes[:, None], sizes) + 0.1 * heights
    is_aligned &= abs(np.log(heights[:, None] / heights)) < np.log(2)
    groups = dict.fromkeys(tuple(np.flatnonzero(row)) for row in is_aligned)
    return [[ordered[index] for index in group] for group in groups if 2 <= len(group) <= _MAX_GROUP_SIZE]


def _sequences(group: list[Number], axis: int) -> Iterator[Ticks]:
    """Yields the candidate tick sequences in a group of aligned numbers.

    Each linear sequence is followed by its extension with any unevenly spaced numbers. Plain pairs come last.
    """
    rest = list(group)
    while len(chosen := _largest_linear_subset(rest, axis)) > 2:
        linear = _ticks(chosen, axis, is_linear=True)
        yield linear
        if len(extended := _extended(chosen, group, axis)) > len(chosen):
            yield _ticks(extended, axis, is_linear=False)
        rest = [number for number in rest if number not in chosen]
    confident = [number for number in rest if number.certainty > _CONFIDENT]
    if len(rest) == len(group):
        for first, second in itertools.pairwise(confident):
            if first.value != second.value and _is_close(first, second):
                pair = {first: first.value, second: second.value}
                yield _ticks(pair, axis, is_linear=True)
                if len(extended := _extended(pair, group, axis)) > 3:
                    yield _ticks(extended, axis, is_linear=False)


def _is_close(first: Number, second: Number) -> bool:
    return bool(abs(first.box.centre - second.box.centre).max() < _WIDEST_GAP * first.box.height)


def _ticks(chosen: dict[Number, float], axis: int, *, is_linear: bool) -> Ticks:
    numbers = sorted(chosen, key=lambda number: number.box.centre[axis])
    return Ticks(axis, numbers, np.array([chosen[number] for number in numbers]), is_linear)


def _largest_linear_subset(numbers: Sequence[Number], axis: int) -> dict[Number, float]:
    """Returns the largest subset of numbers whose values are a linear function of their positions.

    It tries the line through each pair of readings.
    """
    readings = [(number, value, chance) for number in numbers for value, chance in number.readings.items()]
    if len(numbers) < 3:
        return {}
    positions, heights, values, chances = np.array(
        [(number.box.centre[axis], number.box.height, value, chance) for number, value, chance in readings]
    ).T
    first, second = np.nonzero((positions[:, None] - positions > heights) & (values[:, None] != values))
    if not len(first):
        return {}
    slopes = (values[first] - values[second]) / (positions[first] - positions[second])
    misfits = abs((values - values[first, None]) / slopes[:, None] - (positions - positions[first, None])) / heights
    is_on_line = misfits < _MAX_OFFSET
    best = is_on_line[(is_on_line * (1 + chances - misfits / 4)).sum(axis=1).argmax()]
    chosen = {value: number for (number, value, _), kept in zip(readings, best, strict=True) if kept}
    return {number: value for value, number in chosen.items()}


def _extended(chosen: dict[Number, float], group: Sequence[Number], axis: int) -> dict[Number, float]:
    """Extends a sequence of tick labels with the confidently read numbers nearby that keep its values in order."""
    chosen = dict(chosen)
    # A tick mark is often read as a minus sign, so the other sign is tried too.
    readings = [(candidate, value) for candidate in [*group, *reversed(group)] for value in candidate.readings]
    for number, value in readings:
        certainty = sum(number.readings.get(candidate, 0) for candidate in {value, -value})
        if number in chosen or certainty < _CONFIDENT:
            continue
        trial = _ticks(chosen | {number: value}, axis, is_linear=False)
        widest_gap = np.diff(_ticks(chosen, axis, is_linear=False).positions).max()
        is_in_order = abs(np.sign(np.diff(trial.values)).sum()) == len(chosen)
        if is_in_order and np.diff(trial.positions).max() < 1.5 * widest_gap:
            chosen[number] = value
    return chosen
