"""Interpolates a grid of heights from polylines whose heights are all known."""

from collections.abc import Callable, Sequence

import numpy as np

from scenec.arrays import Floats
from scenec.contouring.arrays import Singles
from scenec.contouring.bands import ContourLines, SpotHeight
from scenec.contouring.lines import LineSet
from scenec.contouring.network import LineNetwork
from scenec.contouring.plate import plate_surface


def interpolate_grid(
    lines: LineSet,
    heights: Floats,
    spots: Sequence[SpotHeight],
    shape: tuple[int, int],
    advance: Callable[[float], None],
) -> tuple[Singles, int]:
    """Interpolates a grid of heights from contour lines, and returns it with the number of spot heights skipped.

    Args:
        lines: The contour lines in the grid's (row, column) coordinates, as `resample_lines` returns them.
        heights: The height of each line. There must be at least two different heights.
        spots: Known heights between the lines. One that is outside the grid or contradicts the lines is skipped.
        shape: The number of rows and of columns in the grid.
        advance: A function that is called with progress increments that sum to 1.
    """
    contours = ContourLines.of_known_lines(LineNetwork.of(lines, shape), heights)
    used = [spot for spot in spots if _is_consistent(spot, contours)]
    rows, columns = (np.arange(float(count)) for count in shape)
    return plate_surface(contours, used, rows, columns, advance), len(spots) - len(used)


def resample_lines(lines: list[Floats]) -> LineSet:
    """Resamples polylines of (row, column) points to about one point per grid cell, and returns them as one set."""
    parts = []
    rings = np.array([np.array_equal(line[0], line[-1]) for line in lines])
    for line, is_ring in zip(lines, rings, strict=True):
        along = np.append(0, np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum())
        distances = np.linspace(0, along[-1], int(along[-1]) + 3, endpoint=not is_ring)
        parts.append(np.column_stack([np.interp(distances, along, axis) for axis in line.T]))
    points = np.concatenate(parts, dtype=np.float32)
    return LineSet(points, np.ones(len(points), np.float32), np.array([len(part) for part in parts]), rings)


def _is_consistent(spot: SpotHeight, contours: ContourLines) -> bool:
    """Tests whether a spot height is on the grid, and is consistent with the height of the nearest contour line.

    A point that is only a marker may have a meaningless height of 0.
    """
    network = contours.network
    is_inside = ((spot.position >= 0) & (spot.position <= np.subtract(network.nearest.shape, 1))).all()
    piece = network.pieces[network.points_near(spot.position)]
    level = contours.heights[piece]
    reach = max(np.abs(contours.beyond[piece] - level).max(), contours.step)
    return bool(is_inside and abs(spot.height - level) <= reach + contours.step / 2)
