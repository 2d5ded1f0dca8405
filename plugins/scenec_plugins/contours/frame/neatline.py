"""Finds where the map ends: at a sheet's neatline, a plot's axes or a blank margin.

Each side is turned to the top in its turn, so that one piece of code serves all four.
"""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.arrays import Bytes, Mask, Places, group_means
from scenec_plugins.contours.frame.rules import Edges, Rule
from scenec_plugins.contours.lines import Lines

_SEARCHED_SIDE = 1400  # cells. A larger view is reduced for the search.
_SAMPLES = 200_000
_SQUARE = 0.997  # cosines
_HEAD_ON = 0.25  # cosines
_REACH = 4  # cells. Lines that end this near to a side end at it.
_LONG = 0.08  # of the view's shorter side
_STRAY = 0.02  # the share of such lines that a collar may seem to hold


@dataclass(frozen=True)
class Frame:
    """The four straight sides of the map within its picture, in cells."""

    normals: Floats
    """(4, 2), inward from the top, left, bottom and right."""
    offsets: Floats

    def depths(self, places: Places) -> Places:
        """How far each row and column lies within the frame."""
        sides = zip(self.normals.astype(np.float32), self.offsets.astype(np.float32), strict=True)
        return np.asarray(np.minimum.reduce([places @ normal - offset for normal, offset in sides]))

    @property
    def corners(self) -> Places:
        """(4, 2)"""
        pairs = [[0, 1], [1, 2], [2, 3], [3, 0]]
        return np.linalg.solve(self.normals[pairs], self.offsets[pairs][..., None])[..., 0]


class _Side:
    """One side of the view, at the top."""

    def __init__(self, number: int, cells: Bytes, shades: Bytes, lines: Lines, is_telling: Mask) -> None:
        is_far = number > 1
        self._way = -1 if is_far else 1
        self._axes = np.eye(2)[:: -1 if number % 2 else 1] * [[self._way], [1]]
        self._origin = np.array([(cells.shape[number % 2] - 1) * is_far, 0])
        reduction = round(len(cells) / len(shades))
        self._reach = _REACH * reduction
        self._stride = 1 + is_telling.sum() // _SAMPLES
        self._points = self._turned(lines.points[is_telling][:: self._stride])
        ends = lines.ends[np.isin(lines.owners[lines.ends], lines.owners[is_telling])]
        self._ends = self._turned(lines.points[ends])
        self._ends = self._ends[abs(lines.normals[ends] @ self._axes[1]) > _HEAD_ON]  # A ring with a gap only grazes.
        pairs = self._turned(lines.points[lines.ends]).reshape(-1, 2, 2)
        self._spanning = pairs[np.ptp(pairs[..., 1], axis=1) > cells.shape[1 - number % 2] - 2 * _REACH, 0]
        self._span = np.quantile(self._points[:, 1], (0.03, 0.97))
        depth = int(np.quantile(self._points[:, 0], 0.1) / reduction) + _REACH
        turned = (shades.swapaxes(0, 1) if number % 2 else shades)[:: self._way]
        self._edges = Edges(turned[: depth + 1], reduction)
        found = self._edges.rules(self._span)
        self._rules = [rule for edges in found if (rule := next(filter(self._is_outside, edges), None))]
        self._rule = self._rules.pop() if self._rules else None

    def widen(self, neighbours: list["_Side"]) -> bool:
        """Moves out from a grid line, which is known by the sides that run on past it."""
        if not self._rule or not self._rules or self._ends_at(self._rule) > 1:
            return False
        rows = np.arange(*(rule.rows(self._span).mean() for rule in (self._rules[-1], self._rule)))
        if not all(self._runs_over(side, rows).all() for side in neighbours):
            return False
        self._rule = self._rules.pop()
        return True

    def plane(self, neighbours: list["_Side"]) -> tuple[Floats, float]:
        """The normal and offset of where the map ends."""
        rule = self._rule or self._margin(neighbours)
        normal = np.array([1, -rule.slope])
        return normal @ self._axes, rule.start - normal @ self._origin

    def _margin(self, neighbours: list["_Side"]) -> Rule:
        """Where lines stop, or else where a plot's other axis does, or else the view's own edge."""
        row = self._points[:, 0].min() + 0.5
        if self._ends_at(Rule(row, 0)) < 2:
            rows = np.arange(row, -1, -1)
            is_ruled = self._runs_over(neighbours[0], rows) | self._runs_over(neighbours[1], rows)
            row = rows[is_ruled.argmin()] if any(side._rule for side in neighbours) and not is_ruled.all() else 0
        return Rule(row if row > _REACH else -0.5, 0)

    def _runs_over(self, side: "_Side", rows: Floats) -> Mask:
        """Whether a neighbour's rule is drawn at each of these rows."""
        if not side._rule:
            return np.zeros(len(rows), bool)
        return side._edges.is_drawn(side._rule, (rows - self._origin[0]) * self._way)

    def _turned(self, places: Places) -> Floats:
        return np.asarray(places @ self._axes.T + self._origin)

    def _ends_at(self, rule: Rule) -> int:
        return int(np.count_nonzero(abs(rule.depths(self._ends)) < self._reach))

    def _is_outside(self, rule: Rule) -> bool:
        """Whether the contours keep to one side of it, and it is not one of them."""
        length_on_it = self._stride * np.count_nonzero(abs(rule.depths(self._points) + 1) < 2)
        is_a_contour = length_on_it > 0.6 * np.ptp(self._span) or (abs(rule.depths(self._spanning)) < _REACH).any()
        beyond = -rule.depths(self._points) / self._reach
        is_crossed = self._stride * np.count_nonzero((beyond > 1) & (beyond < 3)) > 3 * self._reach
        return bool(np.mean(beyond > 1) < _STRAY and not is_crossed and (not is_a_contour or rule.start < _REACH))


def find_frame(cells: Bytes, lines: Lines) -> Frame:
    """Round all the long lines."""
    is_telling = _is_telling(lines, cells.shape)
    shades = np.asarray(Image.fromarray(cells).reduce(1 + max(cells.shape) // _SEARCHED_SIDE))
    sides = [_Side(number, cells, shades, lines, is_telling) for number in range(4)]
    neighbours = [[sides[number - 1], sides[number - 3]] for number in range(4)]
    while any(map(_Side.widen, sides, neighbours)):
        pass
    normals, offsets = zip(*map(_Side.plane, sides, neighbours), strict=True)
    return Frame(np.array(normals), np.array(offsets))


def _is_telling(lines: Lines, shape: tuple[int, ...]) -> Mask:
    """By point. Scraps in a collar and borders in a colour bar look like contours, but they are short or square."""
    sizes = lines.sizes[lines.owners]
    is_long = sizes >= min(_LONG * min(shape[:2]), np.median(sizes))
    squareness = abs(lines.normals).max(axis=1)
    is_square_line = group_means(lines.owners, squareness > _SQUARE, len(lines.sizes)) > 0.7
    is_square = is_square_line[lines.owners] | (ndimage.grey_opening(squareness, 8 * _REACH) > _SQUARE)
    is_telling = is_long & ~is_square
    return np.asarray(is_telling if is_telling.sum() > 0.4 * is_long.sum() else is_long)
