"""Known heights, whatever their source, and how two of them compare with the lines between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from scenec.errors import InputError
from scenec.spatial.rotation import Floats
from scenec_plugins.contours.arrays import Numbers
from scenec_plugins.contours.pieces.network import Network

_NEIGHBOURS = 8


@dataclass(frozen=True)
class Pick:
    """A height that the user gave, at a pixel counted from the top left."""

    x: float
    y: float
    height: float
    file: Path | None = None
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.height:.10g} at {self.pixel}"

    @property
    def pixel(self) -> str:
        """As messages give it."""
        return f"({self.x:g}, {self.y:g})"

    def error(self, message: str) -> InputError:
        """Placed in the picks file, if there is one."""
        return PickError(message, self)


class PickError(InputError):
    """Blames one pick, so that the label page can mark it."""

    def __init__(self, message: str, pick: Pick) -> None:
        super().__init__(message, pick.file, pick.line)
        self.pick = pick


class Source(StrEnum):
    """Where a known height comes from."""

    PICK = "picks"
    LABEL = "labels"
    SPOT = "spot heights"
    COLOR = "colours"


@dataclass(frozen=True, eq=False)
class Control:
    """A known height, and where it lies among the lines."""

    height: float
    source: Source
    place: Floats
    """Its row and column, in cells."""
    point: int
    """The nearest point of a line."""
    distance: float
    is_on_line: bool
    """Whether the height is that line's. If not, it is the ground's at `place`."""
    certainty: float = 1
    pick: Pick | None = None

    @classmethod
    def at(cls, place: Floats, height: float, network: Network, source: Source, certainty: float = 1) -> "Control":
        """The height of the ground there."""
        point = int(network.points_near(place))
        return cls(
            height, source, place, point, float(np.hypot(*(place - network.lines.points[point]))), False, certainty
        )

    @classmethod
    def on(cls, point: int, height: float, network: Network, source: Source, certainty: float = 1) -> "Control":
        """The height of that point's line."""
        return cls(height, source, network.lines.points[point].astype(float), point, 0, True, certainty)


class Pairs(NamedTuple):
    """Of known heights that are near each other."""

    members: Numbers
    """(2, pairs)"""
    rises: Floats
    """Never negative."""
    steps: Numbers
    """The bands on the straight way between them. The rise cannot be more intervals than this."""

    @classmethod
    def among(cls, control: Sequence[Control], network: Network) -> "Pairs":
        """Each with its nearest few."""
        points = np.array([own.point for own in control], int)
        heights = np.array([own.height for own in control])
        members = np.empty((2, 0), int)
        if len(points) > 1:
            places = network.lines.points[points]
            nearest = KDTree(places).query(places, min(len(points), _NEIGHBOURS + 1))[1]
            members = np.stack([np.arange(len(points)).repeat(nearest.shape[1]), nearest.ravel()])
            members = np.unique(np.sort(members[:, members[0] != members[1]], axis=0), axis=1)
        return cls(members, abs(heights[members[1]] - heights[members[0]]), network.steps_between(points[members]))
