"""Tells which of a map's numbers are the labels of lines, and which are spot heights."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.arrays import group_means
from scenec_plugins.contours.control.heights import Control, Source
from scenec_plugins.contours.drawing import Drawing
from scenec_plugins.contours.pieces.network import Network
from scenec_plugins.contours.segment.numbers import Number
from scenec_plugins.contours.segment.segmenter import COARSE

# Distances are in heights of the number.
_IN_A_LINE = 0.6
_BESIDE = 1.4
_BOLD_BONUS = 0.45
_TO_A_SYMBOL = 2.0
_PARALLEL = 0.8  # cosines
_LEVEL = 0.97  # cosines
_FAINTEST_SYMBOL = 40  # of 255
_LOWEST_UNMARKED = 100  # A smaller number with no symbol is more often a road's or a section's.


class Label(NamedTuple):
    """A number that belongs to a line, at this point of it."""

    number: Number
    point: int
    aside: float
    """From its line, in heights of the number."""

    def control(self, network: Network) -> Control:
        """The height that it gives to its line."""
        return Control.on(self.point, self.number.value, network, Source.LABEL, self.number.certainty)


def find_labels(drawing: Drawing, numbers: list[Number]) -> list[Label]:
    """Numbers that lie along a line: in it, or beside it if most do."""
    labels = [label for number in numbers if (label := _along_a_line(number, drawing))]
    are_beside = 2 * sum(label.aside > _IN_A_LINE for label in labels) > len(labels)
    return [label for label in labels if are_beside or label.aside <= _IN_A_LINE]


def _along_a_line(number: Number, drawing: Drawing) -> Label | None:
    network = drawing.network
    lines = drawing.network.lines
    reach = number.length / 2 + number.height
    along = np.linspace(-reach, reach, 9)
    across = np.linspace(-1, 1, 7) * number.height
    points = np.unique(
        network.points_near(number.centre + along[:, None, None] * number.way + across[:, None] * number.up)
    )
    ways = lines.points[points] - number.centre
    asides = abs(ways @ number.up) / number.height
    is_near = (
        (abs(ways @ number.way) < reach) & (asides < _BESIDE) & (abs(lines.normals[points] @ number.up) > _PARALLEL)
    )
    if not is_near.any():
        return None
    costs = asides + 0.3 * abs(ways @ number.way) / reach
    if drawing.index_lines:
        costs -= _BOLD_BONUS * drawing.is_bold[network.pieces[points]]
    best = np.where(is_near, costs, np.inf).argmin()
    return Label(number, int(points[best]), float(asides[best]))


def find_spot_heights(drawing: Drawing, numbers: list[Number]) -> list[Control]:
    """Each at the symbol beside it; or else in a small ring beside it, as on a summit; or else where it stands."""
    lines = drawing.network.lines
    centres = np.column_stack([group_means(lines.owners, axis, len(lines.sizes)) for axis in lines.points.T])
    spots = []
    for number in numbers:
        if number.way[1] < _LEVEL:
            continue
        reach = np.array([number.height, number.length]) / 2 + _TO_A_SYMBOL * number.height
        place = _symbol_near(number.centre, reach, drawing)
        if place is None and number.value >= _LOWEST_UNMARKED:
            is_summit = (
                lines.is_ring & (lines.sizes < 4 * number.length) & (abs(centres - number.centre) < reach).all(axis=1)
            )
            place = centres[is_summit][lines.sizes[is_summit].argmin()] if is_summit.any() else number.centre
        if place is not None:
            spots.append(Control.at(place, number.value, drawing.network, Source.SPOT, number.certainty))
    return spots


def _symbol_near(centre: Floats, reach: Floats, drawing: Drawing) -> Floats | None:
    first, last = (((centre + way * reach) // COARSE).astype(int).clip(0) for way in (-1, 1))
    window = drawing.marks.spot[first[0] : last[0] + 1, first[1] : last[1] + 1]
    if window.max(initial=0) < _FAINTEST_SYMBOL:
        return None
    return np.asarray((first + ndimage.maximum_position(window) + 0.5) * COARSE - 0.5)
