"""Lines with heights, and the limits that they set to the ground beside them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.arrays import Numbers, Singles
from scenec_plugins.contours.pieces.network import Network


class Nearby(NamedTuple):
    """For some places, the nearest line."""

    sides: Numbers
    """2 * piece, plus 1 in front of it."""
    distances: Singles


@dataclass(frozen=True)
class Contours:
    """Lines whose heights are known."""

    network: Network
    heights: Floats
    """By piece."""
    beyond: Floats
    """(pieces, 2): the next height that a line would have behind each, and in front of it."""
    trust: Floats
    """By piece, from 0 to 1."""
    step: float
    """The usual one between lines."""

    @classmethod
    def of_known_lines(cls, network: Network, heights: Floats) -> "Contours":
        """Where every line's height is known, but steps may be uneven."""
        step = usual_step(heights)
        beyond = heights[:, None] + np.nan_to_num(steps_beside(network, heights))
        owners = network.owners
        return cls(network, heights[owners], beyond[owners], (beyond[:, 0] != beyond[:, 1])[owners] * 0.01 + 0.99, step)

    def nearby(self, rows: Floats, columns: Floats) -> Nearby:
        """For a grid of those rows and columns."""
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
        return Nearby(2 * network.pieces[points] + is_in_front, np.sqrt(down * down + across * across))


def usual_step(heights: Floats) -> float:
    """The median step from one of those heights to the next."""
    return float(np.quantile(np.diff(np.unique(heights)), 0.5, method="lower"))


def steps_beside(network: Network, heights: Floats) -> Floats:
    """(lines, 2): the step to the next level behind each line and in front of it, or NaN.

    That is the step to the line of another height which it faces most. A side that faces none takes the step of a level
    line that it faces, or else goes on as its other side does.
    """
    across = network.across
    order = np.argsort(np.tile(across.squares, 2), kind="stable")  # Where several are assigned, the last stays.
    sides = 2 * network.owners[across.pieces] + (across.sides > 0)
    own = sides.ravel()[order]
    other = sides[::-1].ravel()[order]
    rises = heights[other // 2] - heights[own // 2]
    steps = np.full(2 * len(heights), np.nan)
    steps[own[rises != 0]] = rises[rises != 0]
    own = own[rises == 0]
    other = other[rises == 0]
    while True:
        is_unknown = np.isnan(steps)
        steps[is_unknown] = -steps[np.flatnonzero(is_unknown) ^ 1]
        is_told = np.isnan(steps[own]) & ~np.isnan(steps[other])
        if not is_told.any():
            return steps.reshape(-1, 2)
        steps[own[is_told]] = steps[other[is_told]]
