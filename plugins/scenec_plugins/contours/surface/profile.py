"""Huang and Wang's surface (J. Shenyang Univ. of Technology 29(2), 2007): heights along rows and columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.arrays import Singles
from scenec_plugins.contours.control.heights import Control
from scenec_plugins.contours.surface.area import Area
from scenec_plugins.contours.surface.bands import Contours
from scenec_plugins.contours.view import View


class _Estimate(NamedTuple):
    heights: Floats
    """NaN where this direction tells nothing."""
    between_equals: NDArray[np.bool_]
    """Where the crossings on both sides have one height: a summit, a hollow, or a slope cut crosswise."""
    nearest: Floats
    """The height of a crossing beside the point."""


def crossings_of(contours: Contours, spots: Sequence[Control], view: View, area: Area) -> Floats:
    """For each pixel of the area, the height of the line or spot height in it, or NaN."""
    lines, pieces = contours.network.lines, contours.network.pieces
    points = np.flatnonzero(contours.trust[pieces] > 0.5)
    shares = np.linspace(0, 1, int(3 * view.scale), endpoint=False, dtype=np.float32)[:, None, None]
    places = (1 - shares) * lines.points[points] + shares * lines.points[lines.along(1, points)]
    places = np.vstack([*places, *(spot.place for spot in spots)])
    heights = np.append(np.tile(contours.heights[pieces[points]], len(shares)), [spot.height for spot in spots])
    crossings = np.full([part.stop - part.start for part in area], np.nan)
    pixels = np.rint(view.to_pixels(places)).astype(int) - [part.start for part in area]
    crossings[*pixels.clip(0, np.subtract(crossings.shape, 1)).T] = heights
    return crossings


def profile_surface(crossings: Floats, step: tuple[int, int]) -> Singles:
    """Heights at every `step` (across, down) pixels."""
    across, down = step
    surface, fallback = _both_ways(_along_rows(crossings[::down], across), _along_rows(crossings[:, ::across].T, down))
    # The second round takes the points now known for crossings. Some pictures need a third.
    while (unknown := np.isnan(surface)).any():
        found, nearest = _both_ways(_along_rows(surface, 1), _along_rows(surface.T, 1))
        if np.isnan(found[unknown]).all():  # There is no other height to slope toward.
            found = np.where(np.isnan(nearest), fallback, nearest)
        if np.isnan(found[unknown]).all():
            found[:] = np.nanmean(crossings)
        surface[unknown] = found[unknown]
    return surface.astype(np.float32)


def _both_ways(by_row: _Estimate, turned: _Estimate) -> tuple[Floats, Floats]:
    by_column = _Estimate(turned.heights.T, turned.between_equals.T, turned.nearest.T)
    results = []
    for own, other in ((by_row, by_column), (by_column, by_row)):
        gives_way = own.between_equals & ~other.between_equals & ~np.isnan(other.heights)
        results.append(np.where(gives_way, np.nan, own.heights))
    return (np.fmin(*results) + np.fmax(*results)) / 2, np.fmin(by_row.nearest, by_column.nearest)


def _along_rows(crossings: Floats, step: int) -> _Estimate:
    """Estimates at every `step` columns, from each row's crossings alone."""
    rows, width = crossings.shape
    # All rows are laid end to end, each closed by a crossing of no height, so that no search leaves its row.
    flat = np.pad(crossings, ((0, 1), (1, 0)), constant_values=np.nan).ravel()
    is_wall = np.arange(len(flat)) % (width + 1) == 0
    at = np.flatnonzero(is_wall | ~np.isnan(flat))
    height = flat[at]
    x = np.arange(rows)[:, None] * (width + 1) + np.arange(1, width + 1, step)
    left = np.searchsorted(at, x, "right") - 1
    right = np.searchsorted(at, x, "left")

    # For each crossing, the slope from the next one of another height behind it, and ahead of it.
    changes = np.concatenate([[True], height[1:] != height[:-1], [True]])
    run = np.cumsum(changes[:-1]) - 1
    starts = np.flatnonzero(changes)
    outward = (starts[run] - 1).clip(0), starts[run + 1].clip(max=len(at) - 1)
    with np.errstate(invalid="ignore"):
        slope_behind, slope_ahead = ((height - height[other]) / (at - at[other]) for other in outward)

    to_left = x - at[left]
    to_right = at[right] - x
    from_left = height[left] + slope_behind[left] * to_left
    from_right = height[right] - slope_ahead[right] * to_right
    use_left = np.isnan(from_right) | ((to_left <= to_right) & ~np.isnan(from_left))
    extrapolated = np.where(use_left, from_left, from_right)
    interpolated = height[left] + (height[right] - height[left]) * to_left / np.maximum(to_left + to_right, 1)
    between_equals = (height[left] == height[right]) & (left != right)
    estimate = np.where(between_equals | np.isnan(interpolated), extrapolated, interpolated)
    return _Estimate(estimate, between_equals, np.fmin(height[left], height[right]))
