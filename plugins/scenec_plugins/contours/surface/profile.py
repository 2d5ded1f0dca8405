"""Interpolates heights along rows and columns, by the method of Huang and Wang.

See J. Shenyang Univ. of Technology 29(2), 2007.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scenec.arrays import Floats
from scenec.contouring import ContourLines, SpotHeight
from scenec.contouring.arrays import Singles
from scenec_plugins.contours.surface.sample_grid import SampleGrid
from scenec_plugins.contours.view import View


class _Estimate(NamedTuple):
    heights: Floats
    """The estimated heights, or NaN where this direction gives no estimate."""
    between_equals: NDArray[np.bool_]
    """Whether the crossings on both sides have the same height, as at a summit, in a depression or across a slope."""
    nearest: Floats
    """The height of a crossing next to each sample."""


def crossings_of(contours: ContourLines, spots: Sequence[SpotHeight], view: View, area: SampleGrid) -> Floats:
    """Rasterises the contour lines and spot heights, and returns their height in each pixel, with NaN elsewhere."""
    lines, pieces = contours.network.lines, contours.network.pieces
    points = np.flatnonzero(contours.confidence[pieces] > 0.5)
    fractions = np.linspace(0, 1, int(3 * view.scale), endpoint=False, dtype=np.float32)[:, None, None]
    positions = (1 - fractions) * lines.points[points] + fractions * lines.points[lines.along(1, points)]
    positions = np.vstack([*positions, *(spot.position for spot in spots)])
    heights = np.append(np.tile(contours.heights[pieces[points]], len(fractions)), [spot.height for spot in spots])
    crossings = np.full([part.stop - part.start for part in area], np.nan)
    pixels = np.rint(view.to_pixels(positions)).astype(int) - [part.start for part in area]
    crossings[*pixels.clip(0, np.subtract(crossings.shape, 1)).T] = heights
    return crossings


def profile_surface(crossings: Floats, step: tuple[int, int]) -> Singles:
    """Interpolates between contour crossings along rows and columns, sampling every (across, down) `step` pixels."""
    across, down = step
    surface, fallback = _combined(_along_rows(crossings[::down], across), _along_rows(crossings[:, ::across].T, down))
    # The second round treats the samples that are now known as crossings. Some images need a third round.
    while (unknown := np.isnan(surface)).any():
        found, nearest = _combined(_along_rows(surface, 1), _along_rows(surface.T, 1))
        if np.isnan(found[unknown]).all():  # There is no other height to slope toward.
            found = np.where(np.isnan(nearest), fallback, nearest)
        if np.isnan(found[unknown]).all():
            found[:] = np.nanmean(crossings)
        surface[unknown] = found[unknown]
    return surface.astype(np.float32)


def _combined(by_row: _Estimate, transposed: _Estimate) -> tuple[Floats, Floats]:
    """Averages the heights that were interpolated along rows and along columns.

    Also returns the lowest height among the nearest contour crossings of each sample, as a fallback.
    """
    by_column = _Estimate(transposed.heights.T, transposed.between_equals.T, transposed.nearest.T)
    results = []
    for primary, secondary in ((by_row, by_column), (by_column, by_row)):
        is_overruled = primary.between_equals & ~secondary.between_equals & ~np.isnan(secondary.heights)
        results.append(np.where(is_overruled, np.nan, primary.heights))
    return (np.fmin(*results) + np.fmax(*results)) / 2, np.fmin(by_row.nearest, by_column.nearest)


def _along_rows(crossings: Floats, step: int) -> _Estimate:
    """Estimates the height at every `step`-th column of each row, using only the contours that cross that row."""
    rows, width = crossings.shape
    # The rows are concatenated with a NaN crossing between them, so that no search leaves its row.
    flat = np.pad(crossings, ((0, 1), (1, 0)), constant_values=np.nan).ravel()
    is_separator = np.arange(len(flat)) % (width + 1) == 0
    at = np.flatnonzero(is_separator | ~np.isnan(flat))
    height = flat[at]
    x = np.arange(rows)[:, None] * (width + 1) + np.arange(1, width + 1, step)
    left = np.searchsorted(at, x, "right") - 1
    right = np.searchsorted(at, x, "left")

    # Each crossing has a slope to the nearest crossing of a different height behind it, and to the one ahead of it.
    changes = np.concatenate([[True], height[1:] != height[:-1], [True]])
    run = np.cumsum(changes[:-1]) - 1
    starts = np.flatnonzero(changes)
    outward = (starts[run] - 1).clip(0), starts[run + 1].clip(max=len(at) - 1)
    with np.errstate(invalid="ignore"):
        slope_behind, slope_ahead = ((height - height[secondary]) / (at - at[secondary]) for secondary in outward)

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
