"""Finds the picks (heights that the user gave for points) that are inconsistent with the known heights around them.

The label page flags more picks than a conversion rejects, since it costs the user little to check one.
"""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from scenec.arrays import Floats
from scenec.contouring import median_step
from scenec.contouring.arrays import Ints
from scenec_plugins.contours.evidence.interval import ContourLevels
from scenec_plugins.contours.evidence.observations import Observation, ObservationPairs, Pick
from scenec_plugins.contours.line_heights import LineHeights
from scenec_plugins.contours.linking import LinkedLines

_MIN_OTHER_HEIGHTS = 3  # The number of other known heights that are needed to establish the interval.
_LINE_DISTANCE = 3  # The distance in cells within which a pick is compared with its line.
_UNEVEN_RATIO = 5  # The most that a step is expected to exceed its neighbour on a map with uneven intervals.
_LEVEL_TOLERANCE = 0.35  # The most that a spot height this near to a line can differ from it, in intervals.
_SIDE_FRACTION = 0.3  # The fraction of all the length that faces a line that counts as one whole side.
_MAX_DEVIATIONS = 4  # The most that a correct pick differs from its prediction, in standard deviations.
_GROSS_RESIDUAL = 3  # The difference from its prediction beyond which a pick on a scan is suspect, in intervals.


def impossible_picks(
    picked: Sequence[Observation], printed: Sequence[Observation], interval: float | None, linked: LinkedLines
) -> list[Pick]:
    """Returns the user's heights that differ from other known heights by far more than the contours between them allow.

    This check precedes the solution, which could otherwise fit a mistyped pick by choosing another interval.
    If many picks are impossible, the result is empty, because the interval or the labels are more probably wrong.
    """
    interval = interval or _largest_interval(picked, linked)
    if not interval:
        return []
    observations = [*picked, *printed]
    pairs = ObservationPairs.among(observations, linked.network)
    limits = _max_rises(observations, pairs, linked)
    limits += (1 - linked.noise.exactness) * (limits + 2)  # On a scan, a cliff may hide many lines.
    clashes = pairs.members[:, pairs.rises / interval > limits]
    found: list[int] = []
    while worst := _most_clashing(observations, clashes):
        found += worst
        clashes = clashes[:, ~np.isin(clashes, worst).any(axis=0)]
    return _picks_at(found, observations) if len(found) <= max(2, len(picked) / 3) else []


def _largest_interval(picked: Sequence[Observation], linked: LinkedLines) -> float | None:
    """Returns the largest plausible contour interval if a noise-free map has just three given heights, or else None."""
    heights = np.unique([item.height for item in picked if item.distance <= _LINE_DISTANCE])
    is_usable = len(heights) == _MIN_OTHER_HEIGHTS and linked.noise.exactness > 0.5
    return _UNEVEN_RATIO * float(np.diff(heights).min()) if is_usable else None


def picks_against_labels(heights: LineHeights, unaided: LineHeights | None) -> list[Pick]:
    """Returns the user's heights that changed the contour interval from the one that the printed labels give.

    The result is empty if several of them agree on an interval that fits the labels equally well.

    `unaided` is the solution without picks. The suspects are the picks between its levels, or else all the picks.
    """
    if not (unaided and unaided.levels and heights.levels) or heights.levels == unaided.levels:
        return []
    fitting = sum(not item.pick for item in compress(heights.observations, heights.fits))
    picks = [item.pick for item in heights.observations if item.pick and item.is_on_line]
    if len(picks) >= _MIN_OTHER_HEIGHTS and fitting >= unaided.fits.sum():
        return []
    return [pick for pick in picks if not unaided.levels.contains(pick.height)] or picks


def predicted_picks(heights: LineHeights) -> list[Pick]:
    """Returns the user's heights that agree with what the contour lines and the other known heights predict.

    On a scan this outweighs a count along a straight path, which may cross a gap in any line.
    """
    if not heights.predictions or heights.linked.noise.exactness > 0.5:
        return []
    residuals, spreads = heights.predictions
    is_predicted = (spreads < 1) & (abs(residuals) < np.clip(_MAX_DEVIATIONS * spreads, 0.5, 1.5))
    return [item.pick for item in compress(heights.observations, is_predicted) if item.pick]


def suspect_picks(line_heights: LineHeights, linked: LinkedLines) -> list[Pick]:
    """Returns the user's heights that do not match the contour lines, or else those that conflict most with others."""
    missed = [
        item.pick
        for item, fits in zip(line_heights.observations, line_heights.fits, strict=True)
        if item.pick and not fits
    ]
    observations = [item for item, fits in zip(line_heights.observations, line_heights.fits, strict=True) if fits]
    if missed:
        return missed
    pairs = ObservationPairs.among(observations, linked.network)
    return (
        _between_levels(observations, pairs)
        or _worst_predicted(line_heights)
        or _too_steep(observations, pairs, line_heights, linked)
        or _conflicts_with_solution(observations, line_heights, linked)
    )


def _worst_predicted(heights: LineHeights) -> list[Pick]:
    """Returns the user's height that differs most from what the other known heights predict, if it differs greatly."""
    if not heights.predictions:
        return []
    residuals, spreads = heights.predictions
    misses = abs(residuals) * [bool(item.pick) for item in heights.observations]
    misses *= misses > np.maximum(_GROSS_RESIDUAL, _MAX_DEVIATIONS * spreads)
    return _picks_at(np.flatnonzero(misses > 0.99 * misses.max(initial=0)).tolist(), heights.observations)


def _conflicts_with_solution(
    observations: list[Observation], line_heights: LineHeights, linked: LinkedLines
) -> list[Pick]:
    """Returns the user's latest height that conflicts with the solved contour levels, as a list of at most one.

    Such a pick is on a line but between levels, or its line faces a line two levels away along the whole of one side.
    """
    network = linked.network
    if not line_heights.levels or np.average(linked.is_unbroken, weights=network.lines.sizes) < 0.5:
        return []
    across = network.across
    is_countable = linked.is_unbroken.all()  # On a scan, the line between two others may simply have been missed.
    lines = network.owners[across.pieces]
    levels = line_heights.levels.levels(line_heights.contours.heights)[across.pieces]
    for item in reversed(observations):
        if not item.pick or item.distance > _LINE_DISTANCE:
            continue
        level = line_heights.levels.levels(item.height)
        is_picked_line = lines == network.lines.owners[item.point]
        is_facing = is_picked_line[::-1] & ~is_picked_line
        is_far = is_facing & (abs(levels - level) > 1.5) & is_countable
        lengths = across.squares * across.widths
        if (
            abs(level - level.round()) > _LEVEL_TOLERANCE
            or (is_far * lengths).sum() > _SIDE_FRACTION * (is_facing * lengths).sum()
        ):
            return [item.pick]
    return []


def _between_levels(observations: list[Observation], pairs: ObservationPairs) -> list[Pick]:
    """Returns the user's height for a contour line, if it falls between the evenly spaced heights of all the others."""
    is_on_line = np.array([item.is_on_line for item in observations], bool)
    heights = np.array([item.height for item in observations])
    are_next = is_on_line[pairs.members].all(axis=0) & (pairs.steps == 1) & (pairs.rises > 0)
    for number in np.flatnonzero(is_on_line)[::-1]:
        pick = observations[number].pick
        rises = pairs.rises[are_next & (pairs.members != number).all(axis=0)]
        if pick and len(rises) >= _MIN_OTHER_HEIGHTS - 1:
            others = heights[is_on_line & (np.arange(len(observations)) != number)]
            levels = ContourLevels(float(np.median(rises)), float(others[0]))
            if levels.contains(others).all() and not levels.contains(pick.height):
                return [pick]
    return []


def _too_steep(
    observations: list[Observation], pairs: ObservationPairs, line_heights: LineHeights, linked: LinkedLines
) -> list[Pick]:
    """Returns the user's heights that most often differ from a neighbour by more than the lines between them allow."""
    levels = line_heights.levels
    heights = np.unique([item.height for item in observations if item.is_on_line])
    if not levels and len(heights) <= _MIN_OTHER_HEIGHTS:
        return []
    rises = pairs.rises / (levels.interval if levels else median_step(heights))
    clashes = pairs.members[:, rises > _max_rises(observations, pairs, linked)]
    predicted = predicted_picks(line_heights)
    return [pick for pick in _picks_at(_most_clashing(observations, clashes), observations) if pick not in predicted]


def _max_rises(observations: Sequence[Observation], pairs: ObservationPairs, linked: LinkedLines) -> Floats:
    """Returns how many contour intervals each pair of known heights may differ by, given the lines between them."""
    off_lines = np.array([not item.is_on_line for item in observations], int)[pairs.members].sum(axis=0)
    return np.asarray(pairs.steps + off_lines + 0.5 + 3 * linked.noise.count_error(pairs.steps))


def _most_clashing(observations: Sequence[Observation], clashes: Ints) -> list[int]:
    """Returns the indices of the user's heights that occur most often in the conflicting pairs, including any ties."""
    counts = np.bincount(clashes.ravel(), minlength=len(observations)) * [bool(item.pick) for item in observations]
    return list(np.flatnonzero((counts > 0) & (counts == counts.max(initial=0))).tolist())


def _picks_at(indices: list[int], observations: Sequence[Observation]) -> list[Pick]:
    return [pick for index in indices if (pick := observations[index].pick)]
