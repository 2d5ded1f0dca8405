"""Tells whether a grid that states no coordinate system is in longitude and latitude."""

from collections.abc import Callable
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from scenec.scene import Place
from scenec.spatial import affine

DOUBT = "states no coordinate system, and is read as metres; if it is in degrees, give `crs: EPSG:4326`"

_STEEPER_THAN_GROUND = 5  # rise over run, as the median of the slopes that are not flat
_FINER_THAN_SURVEYS = 0.01  # metres
_ROWS_SAMPLED = 200


class InDegrees(Enum):
    """How sure it is that a grid with no coordinate system is in longitude and latitude."""

    IMPOSSIBLE = auto()
    POSSIBLE = auto()
    DOUBTFUL = auto()
    """It is too steep for metres, but has the look of a made-up grid."""
    CERTAIN = auto()


def judge(place: Place, shape: tuple[int, ...], read_rows: Callable[[range], NDArray[np.floating]]) -> InDegrees:
    """`read_rows` gives heights in metres. It is called only if the grid fits on the globe."""
    rows, columns = shape
    (west, north), (east, south) = affine.apply(place.matrix, [(0, 0), (columns - 1, rows - 1)])
    across, down = np.abs(np.diagonal(place.matrix)[:2])
    slack = down / 100
    if not (across and -360 <= west < east <= min(west + 361, 540) and -90 - slack <= south < north <= 90 + slack):
        return InDegrees.IMPOSSIBLE
    is_world = east - west + across > 359 and north - south + down > 150
    # Grids that were made up, or measured on a bench, start at the origin.
    is_local = abs(west) <= across and min(abs(south), abs(north)) <= down
    rises = np.abs(np.diff(read_rows(range(0, rows, max(1, rows // _ROWS_SAMPLED))), axis=1))
    is_steep = np.any(rises > 0) and np.median(rises[rises > 0]) > _STEEPER_THAN_GROUND * across
    if across < _FINER_THAN_SURVEYS:
        is_degrees = is_steep or not is_local
    else:
        is_degrees = is_steep and (across < 0.1 or (not is_local and (across < 1 or min(shape) >= 10)))
    return InDegrees.CERTAIN if is_world or is_degrees else InDegrees.DOUBTFUL if is_steep else InDegrees.POSSIBLE
