"""Lines cut into pieces, so that a wrong join spoils little, with the links between the pieces."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scenec.spatial.links import components
from scenec.spatial.rotation import Floats
from scenec_plugins.contours.arrays import Numbers, Places, at_places, group_means, ranks_in_runs
from scenec_plugins.contours.lines import Lines
from scenec_plugins.contours.pieces.links import Links, facing_links, nearest_points

_PIECE = 6  # spacings
_MOST_PIECES = 40_000  # Beyond this many, they grow.
_WEAK = 0.6  # certainties
_SURE = 0.85  # certainties
_ON_A_LINE = 0.7  # cells


@dataclass(frozen=True)
class Network:
    """The lines cut into pieces, and the links between those."""

    lines: Lines
    spacing: float
    """The mean distance between lines, in cells."""
    nearest: Numbers
    """For every cell, the nearest point of a line."""
    pieces: Numbers
    """Each point's piece."""
    across: Links

    @classmethod
    def of(cls, lines: Lines, shape: tuple[int, ...]) -> "Network":
        """For a view of that shape."""
        spacing = lines.spacing(shape)
        length = round(max(_PIECE * spacing, len(lines.points) / _MOST_PIECES))
        is_weak = lines.certainty < _WEAK
        is_first = ranks_in_runs(lines.sizes) % length == 0
        weakenings = np.flatnonzero(is_weak & ~np.roll(is_weak, 1))
        is_first[weakenings[np.diff(weakenings // (length // 3), prepend=-1) > 0]] = True
        pieces = np.cumsum(is_first, dtype=np.int32) - 1
        nearest = nearest_points(*lines.cells(shape), shape)
        return cls(lines, spacing, nearest, pieces, facing_links(lines, pieces, nearest))

    @cached_property
    def widths(self) -> Floats:
        """The mean width of the bands beside each piece, in cells."""
        across = self.across
        squares, areas = (
            np.bincount(across.pieces.ravel(), np.tile(values, 2), len(self.sizes))
            for values in (across.squares, across.squares * across.widths)
        )
        return np.asarray((areas + 0.1 * self.spacing) / (squares + 0.1))

    @cached_property
    def firsts(self) -> Numbers:
        """Each piece's first point."""
        return np.flatnonzero(np.diff(self.pieces, prepend=-1))

    @cached_property
    def sizes(self) -> Numbers:
        """Each piece's number of points."""
        return np.diff(self.firsts, append=len(self.pieces))

    @cached_property
    def owners(self) -> Numbers:
        """Each piece's line."""
        return self.lines.owners[self.firsts]

    @cached_property
    def certainty(self) -> Floats:
        """By piece, from 0 to 1."""
        return (group_means(self.pieces, self.lines.certainty, len(self.sizes)) / _SURE).clip(0, 1)

    @cached_property
    def along(self) -> tuple[Numbers, Floats]:
        """The (2, links) pieces that run on from each other, and the certainty of each join."""
        pairs = np.stack([self.pieces[self.lines.along(-1, self.firsts)], self.pieces[self.firsts]])
        is_join = pairs[0] != pairs[1]
        joins = self.firsts[is_join]
        certainty = np.min([self.lines.certainty[self.lines.along(step, joins)] for step in range(-1, 5)], axis=0)
        return pairs[:, is_join], (certainty / _SURE).clip(0, 1).astype(float)

    @cached_property
    def bands(self) -> Numbers:
        """(lines, 2): the band behind each line, and the one in front. Bands run together through a gap."""
        sides = 2 * self.owners[self.across.pieces] + (self.across.sides > 0)
        return components(2 * len(self.lines.sizes), *sides).reshape(-1, 2)

    def points_near(self, places: Places) -> Numbers:
        """The nearest point of a line to each row and column."""
        return at_places(self.nearest, places)

    def crossings(self, starts: Floats, ends: Floats) -> tuple[Numbers, Numbers]:
        """Where straight strokes meet one line after another: the number of the stroke, and a point of the line."""
        sizes = (2 * np.linalg.norm(ends - starts, axis=1)).astype(int) + 2
        strokes = np.arange(len(sizes)).repeat(sizes)
        places = starts[strokes] + (ends - starts)[strokes] * (ranks_in_runs(sizes) / (sizes[strokes] - 1))[:, None]
        points = self.points_near(places)
        ways = places - self.lines.points[points]
        is_on = (np.hypot(*ways.T) < 3 * _ON_A_LINE) & (abs(np.vecdot(ways, self.lines.normals[points])) < _ON_A_LINE)
        strokes = strokes[is_on]
        points = points[is_on]
        is_new = (np.diff(strokes, prepend=-1) > 0) | (np.diff(self.lines.owners[points], prepend=-1) != 0)
        return strokes[is_new], points[is_new]

    def steps_between(self, points: Numbers) -> Numbers:
        """For (2, pairs) points, how many bands lie on the straight way from one to the other."""
        strokes, _ = self.crossings(*self.lines.points[points].astype(float))
        return (np.bincount(strokes, minlength=points.shape[1]) - 1).clip(0)
