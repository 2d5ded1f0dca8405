"""Describes contour lines with known heights, and the limits that they set on the height of the ground beside them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats
from scenec.contouring.arrays import Ints, Singles
from scenec.contouring.network import LineNetwork


class SpotHeight(NamedTuple):
    """Represents a known height of the ground between contour lines."""

    position: Floats
    """The row and the column of the spot height, in cells."""
    height: float


class NearestLines(NamedTuple):
    """Stores, for each position of a grid, the nearest contour segment and the distance to it."""

    sides: Ints
    """The side of the nearest contour segment, encoded as 2 * segment, plus 1 for its front side."""
    distances: Singles


@dataclass(frozen=True)
class ContourLines:
    """Stores contour lines with known heights, and the heights of the next contours, which bound the ground between."""

    network: LineNetwork
    heights: Floats
    """The height of each contour segment."""
    beyond: Floats
    """The height that the next line would have behind and in front of each segment, with the shape (segments, 2)."""
    confidence: Floats
    """The confidence in each segment's height, from 0 to 1."""
    step: float
    """The typical difference in height between neighbouring lines."""

    @classmethod
    def of_known_lines(cls, network: LineNetwork, heights: Floats) -> "ContourLines":
        """Builds the contour lines from one known height for each line. The contour intervals may be uneven."""
        step = median_step(heights)
        beyond = heights[:, None] + np.nan_to_num(steps_beside(network, heights))
        owners = network.owners
        return cls(network, heights[owners], beyond[owners], (beyond[:, 0] != beyond[:, 1])[owners] * 0.01 + 0.99, step)

    def nearby(self, rows: Floats, columns: Floats) -> NearestLines:
        """Finds the nearest contour line to each position on the grid of the given rows and columns."""
        network = self.network
        lines = self.network.lines
        cells = (
            np.rint(at).astype(int).clip(0, side - 1)
            for at, side in zip((rows, columns), network.nearest.shape, strict=True)
        )
        points = network.nearest[np.ix_(*cells)]
        down = rows.astype(np.float32)[:, None] - lines.points[:, 0][points]
        across = columns.astype(np.float32) - lines.points[:, 1][points]
        is_in_front = down * lines.normals[:, 0][points] + across * lines.normals[:, 1][points] > 0
        return NearestLines(2 * network.pieces[points] + is_in_front, np.sqrt(down * down + across * across))


def median_step(heights: Floats) -> float:
    """Returns the median difference between consecutive distinct heights."""
    return float(np.quantile(np.diff(np.unique(heights)), 0.5, method="lower"))


def steps_beside(network: LineNetwork, heights: Floats) -> Floats:
    """Returns the height difference to the next contour on each side of each line, or NaN where it is unknown.

    The result has the shape (lines, 2). Each step is to the line of a different height that the side faces most. A side
    that faces no such line takes the step of a facing line of the same height, or else continues the slope of its own
    other side.
    """
    across = network.across
    order = np.argsort(np.tile(across.squares, 2), kind="stable")  # The last assignment to a side wins.
    sides = 2 * network.owners[across.pieces] + (across.sides > 0)
    this_side = sides.ravel()[order]
    facing_side = sides[::-1].ravel()[order]
    rises = heights[facing_side // 2] - heights[this_side // 2]
    steps = np.full(2 * len(heights), np.nan)
    steps[this_side[rises != 0]] = rises[rises != 0]
    this_side = this_side[rises == 0]
    facing_side = facing_side[rises == 0]
    while True:
        is_unknown = np.isnan(steps)
        steps[is_unknown] = -steps[np.flatnonzero(is_unknown) ^ 1]
        is_inferred = np.isnan(steps[this_side]) & ~np.isnan(steps[facing_side])
        if not is_inferred.any():
            return steps.reshape(-1, 2)
        steps[this_side[is_inferred]] = steps[facing_side[is_inferred]]
