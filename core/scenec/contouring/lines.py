"""Stores many polylines in one array of points, so that operations on them can be vectorised."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from scenec.contouring.arrays import Ints, Mask, Positions, Singles, ranks_in_runs


@dataclass(frozen=True)
class LineSet:
    """Stores a set of polylines, with all their points in one array."""

    points: Positions
    """The (row, column) positions of the points, about one cell apart, for one line after another."""
    certainty: Singles
    """For each point, the probability that a contour line passes through it."""
    sizes: Ints
    """The number of points in each line."""
    is_ring: Mask

    @classmethod
    def concatenate(cls, parts: Sequence["LineSet"]) -> "LineSet":
        """Concatenates several sets of lines, in order."""
        fields = ((part.points, part.certainty, part.sizes, part.is_ring) for part in parts)
        return cls(*map(np.concatenate, zip(*fields, strict=True)))

    @cached_property
    def owners(self) -> Ints:
        """The index of the line to which each point belongs."""
        return np.arange(len(self.sizes), dtype=np.int32).repeat(self.sizes)

    @cached_property
    def starts(self) -> Ints:
        """The index of each line's first point."""
        return (np.cumsum(self.sizes) - self.sizes).astype(np.int32)

    @property
    def ends(self) -> Ints:
        """The indices of the first and the last point of each open line, interleaved."""
        return np.column_stack([self.starts, self.starts + self.sizes - 1])[~self.is_ring].ravel()

    @cached_property
    def normals(self) -> Positions:
        """The unit normal at each point, which defines the *front* side of the line.

        Where a line runs toward increasing rows, its normal points toward increasing columns.
        """
        deltas = self.points[self.along(1)] - self.points[self.along(-1)]
        deltas /= np.hypot(*deltas.T).clip(1e-6)[:, None]
        return np.column_stack([-deltas[:, 1], deltas[:, 0]])

    def along(self, steps: int | Ints, points: Ints | None = None) -> Ints:
        """Returns, for each point index in `points`, the index of the point `steps` further along its polyline.

        The default is every point. The index wraps around on a ring, and is clamped to the ends of an open line.
        """
        points = np.arange(len(self.points), dtype=np.int32) if points is None else points
        lines = self.owners[points]
        starts = self.starts[lines]
        sizes = self.sizes.astype(np.int32)[lines]
        ranks = points - starts + steps
        return np.asarray(starts + np.where(self.is_ring[lines], ranks % sizes, ranks.clip(0, sizes - 1)))

    def sides_of(self, positions: Positions, points: Ints) -> Ints:
        """Returns the side of a polyline that each position is on: 1 where the normal points, and otherwise -1.

        Each position is compared with the normal at one point of a line, whose index is in `points`.
        """
        deltas = positions - self.points[points]
        normals = self.normals[points]
        return np.where(deltas[..., 0] * normals[..., 0] + deltas[..., 1] * normals[..., 1] > 0, 1, -1).astype(np.int8)

    def select(self, is_kept: Mask) -> "LineSet":
        """Returns the polylines with only the points that a mask keeps. A line is split where points are removed."""
        if is_kept.all():
            return self
        # A ring that is cut is reordered to start at the cut, so that it is not also split at its original start.
        cuts = np.zeros(len(self.sizes), np.int32)
        lost = np.flatnonzero(~is_kept)
        cuts[self.owners[lost]] = lost - self.starts[self.owners[lost]]
        order = self.along((cuts * self.is_ring)[self.owners])
        kept = np.flatnonzero(is_kept[order])
        owners = self.owners[kept]
        starts = np.flatnonzero((np.diff(kept, prepend=-2) > 1) | (np.diff(owners, prepend=-1) > 0))
        sizes = np.diff(starts, append=len(kept))
        is_ring = (self.is_ring[owners[starts]]) & (sizes == self.sizes[owners[starts]])
        return LineSet(self.points[order[kept]], self.certainty[order[kept]], sizes, is_ring)

    def moved(self, shift: ArrayLike) -> "LineSet":
        """Returns the lines translated by a (rows, columns) offset."""
        return replace(self, points=self.points + np.asarray(shift, np.float32))

    def smoothed(self) -> "LineSet":
        """Returns the lines with each point averaged with its neighbours. The ends of open lines do not move."""
        points = (self.points[self.along(-1)] + 2 * self.points + self.points[self.along(1)]) / 4
        points[self.ends] = self.points[self.ends]
        return replace(self, points=points)

    def thinned(self, stride: int) -> "LineSet":
        """Returns the lines with only every `stride`th point, and the last point of each open line."""
        is_kept = ranks_in_runs(self.sizes) % stride == 0
        is_kept[self.ends] = True
        sizes = np.bincount(self.owners[is_kept], minlength=len(self.sizes))
        return LineSet(self.points[is_kept], self.certainty[is_kept], sizes, self.is_ring)

    def cells(self, shape: tuple[int, ...]) -> tuple[Ints, Ints]:
        """Returns the row and the column of the cell that contains each point."""
        rows, columns = (
            np.rint(at).astype(np.int32).clip(0, side - 1) for at, side in zip(self.points.T, shape, strict=False)
        )
        return rows, columns

    def spacing(self, shape: tuple[int, ...]) -> float:
        """Estimates the mean distance between lines in cells, as the area divided by their total length.

        The median gap between lines limits the estimate, so that blank areas have little effect.
        """
        mean = np.prod(shape[:2]) / len(self.points)
        gaps = []
        for across, down in (self.points.T, self.points.T[::-1]):
            rows = down // 8  # Gaps are measured along every eighth row, and then along every eighth column.
            crossing = np.flatnonzero((rows[1:] != rows[:-1]) & (self.owners[1:] == self.owners[:-1]))
            rows = np.maximum(rows[crossing], rows[crossing + 1])
            positions = across[crossing]
            order = np.lexsort((positions, rows))
            gaps.append(np.diff(positions[order])[np.diff(rows[order]) == 0])
        found = np.concatenate(gaps)
        return float(max(2, min(mean, 1.5 * np.median(found) if len(found) else mean, max(shape[:2]))))
