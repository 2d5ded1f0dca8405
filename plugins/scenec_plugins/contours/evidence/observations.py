"""Represents the known heights on a map, from any source, and pairs of neighbouring known heights."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from scenec.arrays import Floats
from scenec.contouring import LineNetwork
from scenec.contouring.arrays import Ints
from scenec.errors import InputError
from scenec_plugins.contours.text.numbers import Number

ON_LINE_DISTANCE = 1.5
"""The greatest distance from the centre of a contour line, in cells, at which a position counts as on the line."""

LEGIBLE_CERTAINTY = 0.7
"""The certainty above which a contour label is unlikely to have been misread."""

_NEIGHBOURS = 8
_MAX_HEIGHTS_WITH_ANCHORS = (
    300  # With this many heights, each has close neighbours, and long paths would use much memory.
)
_ANCHORS = 4


@dataclass(frozen=True)
class Pick:
    """Represents a height that the user gave for a pixel. The pixel is counted from the top left of the image."""

    x: float
    y: float
    height: float
    file: Path | None = None
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.height:.10g} at {self.pixel}"

    @property
    def pixel(self) -> str:
        """The pick's pixel, formatted as `(x, y)` for a message."""
        return f"({self.x:g}, {self.y:g})"

    def error(self, message: str) -> InputError:
        """Returns an error that is located at this pick's line of the picks file, if there is one."""
        return PickError(message, self)


class PickError(InputError):
    """Reports an error that is caused by one pick, so that the `scenec label` page can highlight that pick."""

    def __init__(self, message: str, pick: Pick) -> None:
        super().__init__(message, pick.file, pick.line)
        self.pick = pick


class HeightSource(StrEnum):
    """Identifies where a known height comes from."""

    PICK = "picks"
    LABEL = "labels"
    SPOT = "spot heights"
    COLOR = "line colours"


@dataclass(frozen=True, eq=False)
class Observation:
    """Represents a known height and its position on the map.

    The height comes from the user, a contour label, a spot height or a line's colour.
    """

    height: float
    source: HeightSource
    position: Floats
    """The row and the column of the observation, in cells."""
    point: int
    """The index of the nearest point on a contour line."""
    distance: float
    is_on_line: bool
    """Whether the height belongs to the nearest line. Otherwise it is the height of the ground at `position`."""
    certainty: float = 1
    """The probability that the value is a true height, before it is compared with the other observations."""
    blur: float = 0
    """The standard deviation of the observation's position, in cells."""
    pick: Pick | None = None
    number: Number | None = None

    @classmethod
    def at(cls, position: Floats, height: float, network: LineNetwork, source: HeightSource) -> "Observation":
        """Creates an observation of the ground's height at a position."""
        point = int(network.points_near(position))
        return cls(height, source, position, point, float(np.hypot(*(position - network.lines.points[point]))), False)

    @classmethod
    def on(cls, point: int, height: float, network: LineNetwork, source: HeightSource) -> "Observation":
        """Creates a known height for a contour line, located at the traced point with the index `point`."""
        return cls(height, source, network.lines.points[point].astype(float), point, 0, True)


def level_spreads(observations: Sequence[Observation], network: LineNetwork) -> Floats:
    """Returns the standard deviation, in contour intervals, that each known height has due to its position."""
    widths = network.widths[network.pieces[[item.point for item in observations]]]
    shifts = np.array([item.blur for item in observations]) / widths
    is_on_line = np.array([item.is_on_line for item in observations], bool)
    # A small shift does not move a height to another line, but it does move it within a band.
    on_lines = np.hypot(0.08, np.minimum(shifts, 4 * shifts**2))
    return np.asarray(np.where(is_on_line, on_lines, np.hypot(0.3, shifts)))


class ObservationPairs(NamedTuple):
    """Lists pairs of known heights, with their difference and the most that the contours between them allow."""

    members: Ints
    """The indices of the two known heights in each pair, with the shape (2, pairs)."""
    rises: Floats
    """The absolute difference in height within each pair."""
    steps: Ints
    """The number of contour bands on the straight path within each pair, which limits the rise in intervals."""

    @classmethod
    def among(
        cls, observations: Sequence[Observation], network: LineNetwork, *, with_anchors: bool = False
    ) -> "ObservationPairs":
        """Pairs each known height with its nearest neighbours, and optionally with the few most certain heights."""
        points = np.array([item.point for item in observations], int)
        heights = np.array([item.height for item in observations])
        members = np.empty((2, 0), int)
        if len(points) > 1:
            positions = network.lines.points[points]
            others = KDTree(positions).query(positions, min(len(points), _NEIGHBOURS + 1))[1]
            if with_anchors and len(points) < _MAX_HEIGHTS_WITH_ANCHORS:
                anchors = np.argsort([-item.certainty for item in observations], kind="stable")[:_ANCHORS]
                others = np.hstack([others, np.tile(anchors, (len(points), 1))])
            members = np.stack([np.arange(len(points)).repeat(others.shape[1]), others.ravel()])
            members = np.unique(np.sort(members[:, members[0] != members[1]], axis=0), axis=1)
        rises = abs(heights[members[1]] - heights[members[0]])
        return cls(members, rises, network.cached_steps_between(points[members]))
