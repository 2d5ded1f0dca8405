"""Many lines, held as one run of points."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from scenec_plugins.contours.arrays import Mask, Numbers, Places, Singles, ranks_in_runs


@dataclass(frozen=True)
class Lines:
    """Traced lines, with all their points in one array."""

    points: Places
    """Rows and columns, about a cell apart, line after line."""
    certainty: Singles
    """By point, from 0 to 1, that a contour runs there."""
    sizes: Numbers
    """By line, its number of points."""
    is_ring: Mask

    @classmethod
    def together(cls, parts: Sequence["Lines"]) -> "Lines":
        """All of their lines, in order."""
        fields = ((part.points, part.certainty, part.sizes, part.is_ring) for part in parts)
        return cls(*map(np.concatenate, zip(*fields, strict=True)))

    @cached_property
    def owners(self) -> Numbers:
        """Each point's line."""
        return np.arange(len(self.sizes), dtype=np.int32).repeat(self.sizes)

    @cached_property
    def starts(self) -> Numbers:
        """Each line's first point."""
        return (np.cumsum(self.sizes) - self.sizes).astype(np.int32)

    @property
    def ends(self) -> Numbers:
        """The first and then the last point of each line that is no ring."""
        return np.column_stack([self.starts, self.starts + self.sizes - 1])[~self.is_ring].ravel()

    @cached_property
    def normals(self) -> Places:
        """Unit vectors toward each line's *front*: +column, where the line runs toward +row."""
        ways = self.points[self.along(1)] - self.points[self.along(-1)]
        ways /= np.hypot(*ways.T).clip(1e-6)[:, None]
        return np.column_stack([-ways[:, 1], ways[:, 0]])

    def along(self, steps: int | Numbers, points: Numbers | None = None) -> Numbers:
        """The point so many steps on from each. It goes round a ring, and stops at the end of any other line."""
        points = np.arange(len(self.points), dtype=np.int32) if points is None else points
        lines = self.owners[points]
        starts = self.starts[lines]
        sizes = self.sizes.astype(np.int32)[lines]
        ranks = points - starts + steps
        return np.asarray(starts + np.where(self.is_ring[lines], ranks % sizes, ranks.clip(0, sizes - 1)))

    def sides_of(self, places: Places, points: Numbers) -> Numbers:
        """1 where a place lies in front of its point, and else -1."""
        ways = places - self.points[points]
        normals = self.normals[points]
        return np.where(ways[..., 0] * normals[..., 0] + ways[..., 1] * normals[..., 1] > 0, 1, -1).astype(np.int8)

    def only(self, is_kept: Mask) -> "Lines":
        """With just those points. A line that loses some falls into parts."""
        if is_kept.all():
            return self
        # A ring that is cut is turned to start at the cut, so that it gets no second one.
        cuts = np.zeros(len(self.sizes), np.int32)
        lost = np.flatnonzero(~is_kept)
        cuts[self.owners[lost]] = lost - self.starts[self.owners[lost]]
        order = self.along((cuts * self.is_ring)[self.owners])
        kept = np.flatnonzero(is_kept[order])
        owners = self.owners[kept]
        starts = np.flatnonzero((np.diff(kept, prepend=-2) > 1) | (np.diff(owners, prepend=-1) > 0))
        sizes = np.diff(starts, append=len(kept))
        is_ring = (self.is_ring[owners[starts]]) & (sizes == self.sizes[owners[starts]])
        return Lines(self.points[order[kept]], self.certainty[order[kept]], sizes, is_ring)

    def moved(self, shift: ArrayLike) -> "Lines":
        """By so many rows and columns."""
        return replace(self, points=self.points + np.asarray(shift, np.float32))

    def smoothed(self) -> "Lines":
        """Each point is drawn toward its neighbours."""
        points = (self.points[self.along(-1)] + 2 * self.points + self.points[self.along(1)]) / 4
        points[self.ends] = self.points[self.ends]
        return replace(self, points=points)

    def thinned(self, stride: int) -> "Lines":
        """With every `stride`th point, and each line's last."""
        is_kept = ranks_in_runs(self.sizes) % stride == 0
        is_kept[self.ends] = True
        sizes = np.bincount(self.owners[is_kept], minlength=len(self.sizes))
        return Lines(self.points[is_kept], self.certainty[is_kept], sizes, self.is_ring)

    def cells(self, shape: tuple[int, ...]) -> tuple[Numbers, Numbers]:
        """The row and column of the cell that holds each point."""
        rows, columns = (
            np.rint(at).astype(np.int32).clip(0, side - 1) for at, side in zip(self.points.T, shape, strict=False)
        )
        return rows, columns

    def spacing(self, shape: tuple[int, ...]) -> float:
        """The mean distance between lines: the area over their length. Blank paper counts little."""
        mean = np.prod(shape[:2]) / len(self.points)
        gaps = []
        for across, down in (self.points.T, self.points.T[::-1]):
            rows = down // 8  # Every eighth row is looked along, and then every eighth column.
            crossing = np.flatnonzero((rows[1:] != rows[:-1]) & (self.owners[1:] == self.owners[:-1]))
            rows = np.maximum(rows[crossing], rows[crossing + 1])
            places = across[crossing]
            order = np.lexsort((places, rows))
            gaps.append(np.diff(places[order])[np.diff(rows[order]) == 0])
        found = np.concatenate(gaps)
        return float(max(2, min(mean, 1.5 * np.median(found) if len(found) else mean, max(shape[:2]))))
