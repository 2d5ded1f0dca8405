"""Describes the heights that contour lines can have, and lists the contour intervals that a map may use."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from scenec.arrays import Floats
from scenec.contouring.arrays import Mask
from scenec.units import METRES
from scenec_plugins.contours.evidence.observations import HeightSource, Observation

# A fraction of the interval. Heights that were converted from feet and rounded are not evenly spaced.
_LEVEL_TOLERANCE = 0.05
# The prior log odds of an interval, by its leading digits or by its origin
_ROUND_ODDS = {1: 0, 2: 0, 5: 0, 2.5: -0.7, 4: -0.7, 3: -2, 8: -2.5, 1.5: -2.5, 6: -2.5}
_CONVERTED_ODDS = -4
_OBSERVED_ODDS = -4
_OFFSET_ODDS = -2.5
_MAX_STEPS = 6
_MAX_DIGITS = 4
_MIN_CERTAINTY = 0.3  # A height suggests intervals only if its certainty is above this.


class ContourLevels(NamedTuple):
    """Describes evenly spaced contour levels, which lie at `base` plus every multiple of `interval`."""

    interval: float
    base: float = 0

    def levels(self, heights: ArrayLike) -> Floats:
        """Converts heights to levels, which count intervals from `base` and are whole numbers on contour lines."""
        return np.asarray(np.subtract(heights, self.base) / self.interval)

    def heights(self, levels: ArrayLike) -> Floats:
        """Converts levels, which count intervals from `base`, to heights."""
        return np.asarray(self.base + self.interval * np.asarray(levels))

    def contains(self, heights: ArrayLike) -> Mask:
        """Tests whether each height is close to one of the contour levels."""
        levels = self.levels(heights)
        return np.asarray(abs(levels - levels.round()) <= _LEVEL_TOLERANCE)


def possible_intervals(observations: Sequence[Observation], period: int) -> dict[float, float]:
    """Returns the intervals that the known heights allow, each with its prior log odds.

    `period` is the number of intervals from one index line to the next.
    """
    heights = np.unique([item.height for item in observations if item.certainty > _MIN_CERTAINTY])
    if len(heights) < 2:
        return {}
    steps = np.concatenate([np.empty(0), *map(_common_steps, _groups_on_lines(observations))])
    smallest = min(np.median(np.diff(heights)), *steps, np.inf) / 30
    decades = 10 ** np.arange(np.floor(np.log10(smallest)), np.log10(np.ptp(heights)) + 1e-9)
    odds = {
        step / parts: min(_OBSERVED_ODDS, -_digit_penalty(step, step)) - np.log(parts)
        for step in steps.tolist()
        for parts in {1, 2, 3, 4, 5, period}
        if any(_common_offset(group, step / parts) is not None for group in _groups_on_lines(observations))
    }
    for decade in decades.tolist():
        odds |= {
            decade * lead * factor: _CONVERTED_ODDS for lead in (1, 2, 5) for factor in (METRES["ft"], 1 / METRES["ft"])
        }
    odds = {float(f"{interval:.9g}"): prior for interval, prior in odds.items()}
    odds |= {float(f"{decade * lead:.9g}"): prior for decade in decades.tolist() for lead, prior in _ROUND_ODDS.items()}
    return {interval: prior for interval, prior in odds.items() if smallest <= interval <= np.ptp(heights) * 1.001}


def possible_levels(observations: Sequence[Observation], interval: float) -> dict[ContourLevels, float]:
    """Returns the evenly spaced series of contour heights that an interval allows, each with its prior log odds.

    The levels lie at multiples of the interval, or at another offset that most of the heights on lines have.
    """
    found = {ContourLevels(interval): 0.0}
    for on_lines in _groups_on_lines(observations):
        offset = _common_offset(on_lines, interval)
        if offset is not None and not ContourLevels(interval).contains(offset):
            is_halfway = ContourLevels(interval / 2).contains(offset)
            prior = _OFFSET_ODDS if is_halfway else min(2 * _OFFSET_ODDS, -_digit_penalty(offset, interval))
            found[ContourLevels(interval, round(offset % interval, 9))] = prior
    return found


def _digit_penalty(value: float, span: float) -> float:
    """Returns the logarithm of the number of values within `span` that have as many decimal places as `value`.

    Any two heights define an interval and an offset exactly, so such a fit is penalised for the digits that it uses.
    """
    decimals = len(f"{value:.3f}".rstrip("0").partition(".")[2])
    return float(np.log(span * 10**decimals))


def _common_offset(on_lines: Sequence[Observation], interval: float) -> float | None:
    """Returns a height from which most of the given heights differ by whole intervals, or None if there is none."""
    heights, weights = np.array([(item.height, item.certainty**4) for item in on_lines]).T
    votes = ContourLevels(interval).contains(heights[:, None] - heights) @ weights
    return float(heights[votes.argmax()]) if 2 * votes.max() > weights.sum() else None


def _groups_on_lines(observations: Sequence[Observation]) -> list[list[Observation]]:
    """Groups the known heights of contour lines by their source, such as the user or printed labels.

    Two sources may round the same contour level differently.
    """
    groups = ([item for item in observations if item.is_on_line and item.source == source] for source in HeightSource)
    return [group for group in groups if group]


def _common_steps(observations: Sequence[Observation]) -> Floats:
    """Returns the most frequent differences between consecutive known heights."""
    heights = np.unique([item.height for item in observations if item.certainty > _MIN_CERTAINTY])
    steps, counts = np.unique(np.diff(heights).round(9), return_counts=True)
    # A difference with many digits that occurs once is more likely that of two spot heights.
    is_plausible = (counts > 1) | np.array(
        [_digit_penalty(step, step) < _MAX_DIGITS * np.log(10) for step in steps], bool
    )
    return np.asarray(steps[is_plausible][np.argsort(-counts[is_plausible], kind="stable")[:_MAX_STEPS]])
