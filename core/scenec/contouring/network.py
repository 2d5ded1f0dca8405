"""Splits contour lines into linked segments, so that a wrong join between two lines affects only a small area."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scenec.arrays import Floats
from scenec.contouring.arrays import Ints, Positions, group_means, ranks_in_runs, sample_nearest
from scenec.contouring.lines import LineSet
from scenec.contouring.links import Links, facing_links, nearest_points
from scenec.spatial.links import components

_PIECE_LENGTH = 6  # The length of a segment, in mean distances between lines.
_MAX_PIECES = 40_000  # Pieces are made longer if there would be more than this many.
_WEAK_CERTAINTY = 0.6  # A new segment starts where a line's certainty falls below this.
_FULL_CERTAINTY = 0.85  # A certainty of at least this counts as 1.
_LINE_RADIUS = 0.7  # The distance in cells within which a position is on a line.


@dataclass(frozen=True)
class LineNetwork:
    """A graph of contour lines: its nodes are short segments (`pieces`), and its edges link neighbouring segments."""

    lines: LineSet
    spacing: float
    """The mean distance between lines, in cells."""
    nearest: Ints
    """The index of the nearest line point, for every cell."""
    pieces: Ints
    """The index of the segment to which each point belongs."""
    across: Links

    @classmethod
    def of(cls, lines: LineSet, shape: tuple[int, ...]) -> "LineNetwork":
        """Splits contour lines into short segments, and links those that face each other on a grid of this shape."""
        spacing = lines.spacing(shape)
        length = round(max(_PIECE_LENGTH * spacing, len(lines.points) / _MAX_PIECES))
        is_weak = lines.certainty < _WEAK_CERTAINTY
        is_first = ranks_in_runs(lines.sizes) % length == 0
        weakenings = np.flatnonzero(is_weak & ~np.roll(is_weak, 1))
        is_first[weakenings[np.diff(weakenings // (length // 3), prepend=-1) > 0]] = True
        pieces = np.cumsum(is_first, dtype=np.int32) - 1
        nearest = nearest_points(*lines.cells(shape), shape)
        return cls(lines, spacing, nearest, pieces, facing_links(lines, pieces, nearest))

    @cached_property
    def widths(self) -> Floats:
        """The mean distance from each contour segment to its neighbouring contours, in grid cells."""
        across = self.across
        squares, areas = (
            np.bincount(across.pieces.ravel(), np.tile(values, 2), len(self.sizes))
            for values in (across.squares, across.squares * across.widths)
        )
        return np.asarray((areas + 0.1 * self.spacing) / (squares + 0.1))

    @cached_property
    def firsts(self) -> Ints:
        """The index of each contour segment's first point."""
        return np.flatnonzero(np.diff(self.pieces, prepend=-1))

    @cached_property
    def sizes(self) -> Ints:
        """The number of points in each contour segment."""
        return np.diff(self.firsts, append=len(self.pieces))

    @cached_property
    def owners(self) -> Ints:
        """The index of the contour line to which each segment belongs."""
        return self.lines.owners[self.firsts]

    @cached_property
    def certainty(self) -> Floats:
        """The certainty, from 0 to 1, that each segment of a line is really part of a contour."""
        return (group_means(self.pieces, self.lines.certainty, len(self.sizes)) / _FULL_CERTAINTY).clip(0, 1)

    @cached_property
    def along(self) -> tuple[Ints, Floats]:
        """The (2, n) indices of the segments that are consecutive on a contour line, and each join's certainty."""
        pairs = np.stack([self.pieces[self.lines.along(-1, self.firsts)], self.pieces[self.firsts]])
        is_join = pairs[0] != pairs[1]
        joins = self.firsts[is_join]
        certainty = np.min([self.lines.certainty[self.lines.along(step, joins)] for step in range(-1, 5)], axis=0)
        return pairs[:, is_join], (certainty / _FULL_CERTAINTY).clip(0, 1).astype(float)

    @cached_property
    def bands(self) -> Ints:
        """The indices of the two regions that each contour line separates, as (lines, 2). Its normal faces the second.

        Bands that are connected through a gap in a line have the same index.
        """
        sides = 2 * self.owners[self.across.pieces] + (self.across.sides > 0)
        return components(2 * len(self.lines.sizes), *sides).reshape(-1, 2)

    def points_near(self, positions: Positions) -> Ints:
        """Returns the index of the line point that is nearest to each (row, column) position."""
        return sample_nearest(self.nearest, positions)

    def crossings(self, starts: Floats, ends: Floats) -> tuple[Ints, Ints]:
        """Finds where straight strokes cross the contour lines, in order along each stroke.

        Returns the index of the stroke and the index of a line point for each crossing.
        """
        sizes = (2 * np.linalg.norm(ends - starts, axis=1)).astype(int) + 2
        strokes = np.arange(len(sizes)).repeat(sizes)
        positions = starts[strokes] + (ends - starts)[strokes] * (ranks_in_runs(sizes) / (sizes[strokes] - 1))[:, None]
        points = self.points_near(positions)
        deltas = positions - self.lines.points[points]
        is_on = np.hypot(*deltas.T) < 3 * _LINE_RADIUS
        is_on &= abs(np.vecdot(deltas, self.lines.normals[points])) < _LINE_RADIUS
        strokes = strokes[is_on]
        points = points[is_on]
        is_new = (np.diff(strokes, prepend=-1) > 0) | (np.diff(self.lines.owners[points], prepend=-1) != 0)
        return strokes[is_new], points[is_new]

    def steps_between(self, points: Ints) -> Ints:
        """Counts the gaps between contour lines that the straight path between each pair of points crosses.

        `points` has the indices of points on the lines, with the shape (2, pairs).
        """
        strokes, _ = self.crossings(*self.lines.points[points].astype(float))
        return (np.bincount(strokes, minlength=points.shape[1]) - 1).clip(0)

    def cached_steps_between(self, points: Ints) -> Ints:
        """Returns `steps_between` for a few pairs of points that will be asked about again, such as known heights."""
        pairs = list(zip(*points.tolist(), strict=True))
        if new := [pair for pair in pairs if pair not in self._steps]:
            self._steps.update(zip(new, self.steps_between(np.transpose(new)).tolist(), strict=True))
        return np.array([self._steps[pair] for pair in pairs], int)

    @cached_property
    def _steps(self) -> dict[tuple[int, int], int]:
        return {}
