"""Represents a terrain that has been computed from a map, but not yet checked, converted to metres or georeferenced."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats
from scenec.contouring.arrays import Singles
from scenec.errors import InputError
from scenec_plugins.contours.evidence.observations import HeightSource, Pick
from scenec_plugins.contours.line_heights import LineHeights
from scenec_plugins.contours.surface.sample_grid import SampleGrid
from scenec_plugins.contours.text.numbers import Number

# The error that a terrain may have is one contour interval, or this fraction of its relief if that is more,
_RELIEF_FRACTION = 0.04
# but never more than this fraction of the standard deviation of its heights.
_DEVIATION_FRACTION = 0.4
_MIN_TOLERANCE = 0.35  # A fraction of the interval. Contour lines do not resolve smaller errors than this.


class KnownHeight(NamedTuple):
    """Records a height that the user gave or that is printed on the map, and whether the terrain agrees with it."""

    pixel: Floats
    """The row and the column of the known height in the image."""
    height: float
    source: HeightSource
    fits: bool
    pick: Pick | None = None
    number: Number | None = None


@dataclass(frozen=True)
class DraftTerrain:
    """Represents a terrain that has been computed from a map, with its estimated error.

    Its heights have the unit and the sign of the picks, or of the map's numbers if there are no picks.
    """

    area: SampleGrid
    surface: Singles
    """The height at each sample of the area, or NaN for a hole."""
    corners: Floats
    """The pixels of the map's corners: top left, bottom left, bottom right and top right."""
    step: float
    """The usual difference in height between neighbouring lines or classes."""
    levels: Floats
    """The heights at which the map has lines."""
    origin: str
    """A phrase that says what the heights were derived from, such as "a continuous colour key"."""
    known: list[KnownHeight]
    error: float
    """The estimated root mean square error of the heights."""
    uncertain: float = 0
    """The fraction of the terrain whose heights are uncertain."""
    suggested_picks: list[tuple[int, int]] = field(default_factory=list)
    """The x and y of the pixels at which a pick would help most."""
    problems: list[InputError] = field(default_factory=list)
    """The reasons to reject the terrain, other than its estimated error."""
    lines: LineHeights | None = None
    pick_gains: tuple[Floats, Floats] | None = None
    """Positions on the terrain, in cells, and the relative benefit of a pick near each."""

    @property
    def tolerance(self) -> float:
        """The largest root mean square error at which the terrain still counts as correct."""
        heights = self.surface[:: 1 + len(self.surface) // 300]
        heights = heights[~np.isnan(heights)]
        if not heights.size:
            return self.step
        allowed = min(
            max(self.step, _RELIEF_FRACTION * float(np.ptp(heights))), _DEVIATION_FRACTION * float(heights.std())
        )
        return max(allowed, _MIN_TOLERANCE * self.step)
