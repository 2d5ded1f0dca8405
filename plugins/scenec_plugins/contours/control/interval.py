"""Finds the height between neighbouring lines, and which heights lines can have."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.arrays import Mask
from scenec_plugins.contours.control.heights import Control
from scenec_plugins.contours.drawing import Drawing

_ROUND_STEPS = np.array([1, 2, 2.5, 4, 5])
_OFF_A_LEVEL = 0.05  # of an interval. Feet turned into metres and rounded are not quite evenly spaced.
_MISCOUNTED = 0.08  # of the lines between two heights, unless the drawing is clean
# levels by which a number may be misplaced among crowded lines
_ON_A_LINE = 1.0
_NEAR_A_SPOT = 2.5
_A_GROUP = 2.2  # in certainties
# Among crowded lines, fewer heights than this may agree by chance.
_WITNESSES = 100
_FEWEST_ROUGH = 4


class Ladder(NamedTuple):
    """Lines lie at `base` and at every `interval` from it."""

    interval: float
    base: float

    @classmethod
    def through(cls, heights: Sequence[float], interval: float) -> "Ladder":
        """At multiples of the interval, unless most of those heights say otherwise."""
        phases = Counter(round(height / interval % 1, 2) for height in heights)
        for phase, count in phases.most_common(1):
            if 2 * count > len(heights):
                return cls(interval, next(h for h in heights if round(h / interval % 1, 2) == phase) % interval)
        return cls(interval, 0)

    def levels(self, heights: ArrayLike) -> Floats:
        """Whole numbers for the heights of lines."""
        return np.asarray(np.subtract(heights, self.base) / self.interval)

    def holds(self, heights: ArrayLike) -> Mask:
        """Whether a line can have each height."""
        levels = self.levels(heights)
        return np.asarray(abs(levels - levels.round()) <= _OFF_A_LEVEL)


def agreements(control: Sequence[Control], trial: Floats, interval: float, drawing: Drawing) -> Floats:
    """For each known height, how many of the others lie as far above or below it as the lines show.

    `trial` has each piece's level as the lines alone give it. Equal heights prove nothing, so they do not count.
    """
    heights, weights = np.array([(own.height, own.certainty) for own in control]).reshape(-1, 2).T
    levels = trial[drawing.network.pieces[[own.point for own in control]]]
    off_lines = np.array([not own.is_on_line for own in control], int)
    witnesses = np.argsort(-weights, kind="stable")[:_WITNESSES]
    rises = abs(heights[:, None] - heights[witnesses]) / interval
    steps = abs(levels[:, None] - levels[witnesses])
    slack = (
        _OFF_A_LEVEL
        + (0 if drawing.is_clean else 0.25 + _MISCOUNTED * steps)
        + off_lines[:, None]
        + off_lines[witnesses]
    )
    return np.asarray(((abs(rises - steps) <= slack) & (rises > 1.5 * slack)) @ weights[witnesses])


def in_consensus(control: Sequence[Control], trial: Floats, interval: float, drawing: Drawing) -> Mask:
    """Which known heights belong to the largest group that fits the `trial` levels, one way up or the other.

    Part of a large map may be turned over in the trial, so any other group of some weight counts too.
    """
    heights, weights = np.array([(own.height / interval, own.certainty) for own in control]).T
    levels = trial[drawing.network.pieces[[own.point for own in control]]]
    slacks = np.array([_ON_A_LINE if own.is_on_line else _NEAR_A_SPOT for own in control])
    anchors = np.argsort(-weights, kind="stable")[: 3 * _WITNESSES, None]
    steps = levels - levels[anchors]
    groups = []
    for way in (1, -1):
        agrees = abs(heights - heights[anchors] - way * steps) <= slacks + slacks[anchors] + _MISCOUNTED * abs(steps)
        # The numbers of roads and sections are small, and as heights they would put much of the land under the sea.
        lowest = heights[anchors] - way * levels[anchors] + np.quantile(way * trial, 0.1)
        groups.append(agrees & ((lowest > -_NEAR_A_SPOT) | (heights[anchors] < 0)))
    members = np.vstack(groups)
    is_kept = np.zeros(len(control), bool)
    while (scores := members @ (weights * ~is_kept)).max() > (_A_GROUP if is_kept.any() else 0):
        is_kept |= members[scores.argmax()]
    return is_kept


def intervals_shown(control: Sequence[Control], trial: Floats, drawing: Drawing) -> list[float]:
    """Those that fit the known heights, the best first. Each is round, or is the step between two of them."""
    on_lines = [own for own in control if own.is_on_line]
    heights = np.array([own.height for own in on_lines])
    weights = np.array([own.certainty for own in on_lines])
    steps = np.diff(np.unique(heights))
    if not len(steps):
        return []
    decades = 10 ** np.arange(np.floor(np.log10(steps.min())) - 2, np.log10(np.ptp(heights)))
    period = drawing.index_lines.period if drawing.index_lines else 1
    candidates = np.unique(np.round([*np.outer(decades, _ROUND_STEPS).ravel(), *steps, *steps / period], 9))
    scores = {}
    for interval in candidates.tolist():
        is_round = np.isclose(interval, np.outer(decades, _ROUND_STEPS)).any()
        on_levels = Ladder.through(heights.tolist(), interval).holds(heights) @ weights / weights.sum()
        on_index_levels = Ladder(period * interval, 0).holds(heights) @ weights / weights.sum()
        support = agreements(control, trial, interval, drawing) * [own.certainty for own in control]
        if np.count_nonzero(support) >= (2 if drawing.network.is_roomy or drawing.is_clean else _FEWEST_ROUGH):
            scores[interval] = support.sum() * on_levels * (0.1 + on_index_levels**2) * (1 + is_round)
    return sorted((interval for interval in scores if scores[interval] > 0), key=lambda interval: -scores[interval])
