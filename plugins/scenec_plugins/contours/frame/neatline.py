"""Finds the boundary of a map, which is a sheet's neatline, a plot's axes or a blank margin.

Each side is transformed so that it is at the top, which lets the same code handle all four sides.
"""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage

from scenec.arrays import Floats
from scenec.contouring import LineSet
from scenec.contouring.arrays import Bytes, Mask, Positions, group_means
from scenec_plugins.contours.frame.rules import Edges, Rule

_MAX_SEARCH_SIZE = 1400  # A view with a longer side than this, in cells, is downscaled for the search.
_SAMPLES = 200_000  # The greatest number of line points that are examined.
_AXIS_COSINE = 0.997  # The cosine above which a line is parallel to a row or a column.
_HEAD_ON_COSINE = 0.25  # The cosine to a side's normal above which a line runs into that side, rather than along it.
_REACH = 4  # A line that ends within this many cells of a side is considered to end at it.
_LONG_LINE_FRACTION = 0.08  # The length of a long line, as a fraction of the view's shorter side.
_MAX_OUTSIDE_FRACTION = 0.02  # The fraction of the long lines' points that may lie outside a side, in the map's margin.


@dataclass(frozen=True)
class Frame:
    """Represents a map's neatline as four straight sides, in the pixels (cells) of the downscaled image."""

    normals: Floats
    """The inward normals of the top, left, bottom and right sides, with the shape (4, 2)."""
    offsets: Floats

    def depths(self, positions: Positions) -> Positions:
        """Returns the distance of each (row, column) position inside the frame, which is negative outside it."""
        sides = zip(self.normals.astype(np.float32), self.offsets.astype(np.float32), strict=True)
        return np.asarray(np.minimum.reduce([positions @ normal - offset for normal, offset in sides]))

    @property
    def corners(self) -> Positions:
        """The (row, column) positions of the frame's corners, with the shape (4, 2)."""
        pairs = [[0, 1], [1, 2], [2, 3], [3, 0]]
        return np.linalg.solve(self.normals[pairs], self.offsets[pairs][..., None])[..., 0]


class _Side:
    """Finds the map's boundary on one of the image's four sides, in coordinates that make that side the top."""

    def __init__(self, number: int, cells: Bytes, shades: Bytes, lines: LineSet, is_reliable: Mask) -> None:
        is_far = number > 1
        self._direction = -1 if is_far else 1
        self._axes = np.eye(2)[:: -1 if number % 2 else 1] * [[self._direction], [1]]
        self._origin = np.array([(cells.shape[number % 2] - 1) * is_far, 0])
        reduction = round(len(cells) / len(shades))
        self._reach = _REACH * reduction
        self._stride = 1 + is_reliable.sum() // _SAMPLES
        self._points = self._to_side_coordinates(lines.points[is_reliable][:: self._stride])
        ends = lines.ends[np.isin(lines.owners[lines.ends], lines.owners[is_reliable])]
        self._ends = self._to_side_coordinates(lines.points[ends])
        # The ends of a ring with a gap only graze the side, so they do not count.
        self._ends = self._ends[abs(lines.normals[ends] @ self._axes[1]) > _HEAD_ON_COSINE]
        pairs = self._to_side_coordinates(lines.points[lines.ends]).reshape(-1, 2, 2)
        self._spanning = pairs[np.ptp(pairs[..., 1], axis=1) > cells.shape[1 - number % 2] - 2 * _REACH, 0]
        self._span = np.quantile(self._points[:, 1], (0.03, 0.97))
        depth = int(np.quantile(self._points[:, 0], 0.1) / reduction) + _REACH
        oriented = (shades.swapaxes(0, 1) if number % 2 else shades)[:: self._direction]
        self._edges = Edges(oriented[: depth + 1], reduction)
        found = self._edges.rules(self._span)
        self._rules = [rule for edges in found if (rule := next(filter(self._is_outside, edges), None))]
        self._rule = self._rules.pop() if self._rules else None

    def widen(self, neighbours: list["_Side"]) -> bool:
        """Moves this side of the map's boundary outward to the next straight line, if it is now on a grid line.

        Returns whether it moved. A grid line is recognised by the neighbouring sides, which continue past it.
        """
        if not self._rule or not self._rules or self._count_line_ends(self._rule) > 1:
            return False
        rows = np.arange(*(rule.rows(self._span).mean() for rule in (self._rules[-1], self._rule)))
        if not all(self._neighbour_covers(side, rows).all() for side in neighbours):
            return False
        self._rule = self._rules.pop()
        return True

    def plane(self, neighbours: list["_Side"]) -> tuple[Floats, float]:
        """Returns the normal and the offset of the map's boundary on this side."""
        rule = self._rule or self._margin(neighbours)
        normal = np.array([1, -rule.slope])
        return normal @ self._axes, rule.start - normal @ self._origin

    def _margin(self, neighbours: list["_Side"]) -> Rule:
        """Returns the map's boundary on a side where no border line is drawn.

        This is where the contour lines end, or else where a plot's other axis ends, or else the edge of the view.
        """
        row = self._points[:, 0].min() + 0.5
        if self._count_line_ends(Rule(row, 0)) < 2:
            rows = np.arange(row, -1, -1)
            is_ruled = self._neighbour_covers(neighbours[0], rows) | self._neighbour_covers(neighbours[1], rows)
            row = rows[is_ruled.argmin()] if any(side._rule for side in neighbours) and not is_ruled.all() else 0
        return Rule(row if row > _REACH else -0.5, 0)

    def _neighbour_covers(self, side: "_Side", rows: Floats) -> Mask:
        """Tests whether the border line of an adjacent side of the map extends to each of the given rows."""
        if not side._rule:
            return np.zeros(len(rows), bool)
        return side._edges.is_drawn(side._rule, (rows - self._origin[0]) * self._direction)

    def _to_side_coordinates(self, positions: Positions) -> Floats:
        return np.asarray(positions @ self._axes.T + self._origin)

    def _count_line_ends(self, rule: Rule) -> int:
        return int(np.count_nonzero(abs(rule.depths(self._ends)) < self._reach))

    def _is_outside(self, rule: Rule) -> bool:
        """Tests whether a straight line could be the map's border: it is not a contour, and none goes beyond it."""
        length_on_it = self._stride * np.count_nonzero(abs(rule.depths(self._points) + 1) < 2)
        is_a_contour = length_on_it > 0.6 * np.ptp(self._span) or (abs(rule.depths(self._spanning)) < _REACH).any()
        beyond = -rule.depths(self._points) / self._reach
        is_crossed = self._stride * np.count_nonzero((beyond > 1) & (beyond < 3)) > 3 * self._reach
        return bool(
            np.mean(beyond > 1) < _MAX_OUTSIDE_FRACTION and not is_crossed and (not is_a_contour or rule.start < _REACH)
        )


def find_frame(cells: Bytes, lines: LineSet) -> Frame:
    """Returns the map's four-sided boundary (its neatline), which encloses all the long contour lines."""
    is_reliable = _is_reliable(lines, cells.shape)
    shades = np.asarray(Image.fromarray(cells).reduce(1 + max(cells.shape) // _MAX_SEARCH_SIZE))
    sides = [_Side(number, cells, shades, lines, is_reliable) for number in range(4)]
    neighbours = [[sides[number - 1], sides[number - 3]] for number in range(4)]
    while any(map(_Side.widen, sides, neighbours)):
        pass
    normals, offsets = zip(*map(_Side.plane, sides, neighbours), strict=True)
    return Frame(np.array(normals), np.array(offsets))


def _is_reliable(lines: LineSet, shape: tuple[int, ...]) -> Mask:
    """Returns a mask of the traced points that are on long, curved or oblique lines, and so show the map's extent.

    Fragments in the margin and borders in a colour bar look like contours, but they are short or axis-aligned.
    """
    sizes = lines.sizes[lines.owners]
    is_long = sizes >= min(_LONG_LINE_FRACTION * min(shape[:2]), np.median(sizes))
    alignment = abs(lines.normals).max(axis=1)
    is_aligned_line = group_means(lines.owners, alignment > _AXIS_COSINE, len(lines.sizes)) > 0.7
    is_aligned = is_aligned_line[lines.owners] | (ndimage.grey_opening(alignment, 8 * _REACH) > _AXIS_COSINE)
    is_reliable = is_long & ~is_aligned
    return np.asarray(is_reliable if is_reliable.sum() > 0.4 * is_long.sum() else is_long)
