"""Finds the known heights that agree with each other and with the lines, for one choice of contour levels.

Every test here is a likelihood ratio: how probable a value is if it is a true height, against how probable it is if it
was misread or is some other number, such as a road's.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from scenec.arrays import Floats
from scenec.contouring.arrays import Ints, Mask
from scenec_plugins.contours.evidence.interval import ContourLevels
from scenec_plugins.contours.evidence.observations import (
    ON_LINE_DISTANCE,
    HeightSource,
    Observation,
    ObservationPairs,
    level_spreads,
)
from scenec_plugins.contours.linking import LinkedLines

_MAX_CERTAINTY = 0.995
_TRIAL_RELIABILITY = 0.6  # The probability that the trial solution has the correct difference between two neighbours.
_CONFLICT_DEVIATIONS = 3  # A rise is impossible if it exceeds the count of lines by this many standard deviations.
_COLOR_ERROR = 0.25  # The fraction of an interval by which a height from a colour may differ from its level.
_INDEX_LABEL_FRACTION = 0.9  # The fraction of labels that are on index lines, if the map has index lines.


class Consensus(NamedTuple):
    """Records which known heights agree with each other, for one candidate contour interval and base height."""

    levels: ContourLevels
    observations: list[Observation]
    is_kept: Mask
    score: float
    """The log likelihood ratio of the known heights that were kept."""

    @property
    def kept(self) -> list[Observation]:
        """The known heights that agree with each other."""
        return list(compress(self.observations, self.is_kept))


class HeightEvidence:
    """Scores how well the heights that were found on a map fit each candidate contour interval and base height.

    `trial` contains the level of each contour segment, as solved from the lines alone.
    """

    def __init__(
        self, possibilities: Sequence[Sequence[Observation]], linked: LinkedLines, trial: Floats | None
    ) -> None:
        self._possibilities = possibilities
        self._linked = linked
        self.observations = [roles[0] for roles in possibilities]
        self._pairs = ObservationPairs.among(self.observations, linked.network, with_anchors=True)
        self._trial_steps: Floats = self._pairs.steps.astype(float)
        if trial is not None:
            ends = trial[linked.network.pieces[[item.point for item in self.observations]]][self._pairs.members]
            self._trial_steps = abs(ends[1] - ends[0])

    def consensus(self, levels: ContourLevels) -> Consensus:
        """Assigns each known height to a contour line or treats it as a spot height, and discards those that conflict.

        Two heights conflict if they differ by more than the number of lines between them allows.
        """
        roles = self._classify(levels)
        is_possible = np.array([item is not None for item in roles], bool)
        observations = [item or first for item, first in zip(roles, self.observations, strict=True)]
        pairs = self._pairs
        spreads = level_spreads(observations, self._linked.network)[pairs.members]
        spread = np.sqrt((spreads**2).sum(axis=0) + self._linked.noise.count_error(pairs.steps) ** 2)
        rises = pairs.rises / levels.interval
        is_spot = np.array([not item.is_on_line for item in observations], int)
        max_rise = np.maximum(pairs.steps, self._trial_steps) + is_spot[pairs.members].sum(axis=0)
        agreeing = student_t_density(rises - self._trial_steps, spread) + student_t_density(
            rises + self._trial_steps, spread
        )
        feasible = expit(2 * (max_rise + 0.3 - rises) / spread) / (max_rise + spread + 1)
        # The sign of the rise is unknown, which halves the density.
        densities = (_TRIAL_RELIABILITY * agreeing + (1 - _TRIAL_RELIABILITY) * feasible) / 2
        ratios = densities * likelihood_factors(observations, levels, self._linked)[pairs.members]
        is_conflict = rises > max_rise + 0.2 + _CONFLICT_DEVIATIONS * spread

        priors = log_odds(observations)
        confidence = expit(priors) * is_possible
        credits = np.logaddexp(0, priors + self._support(ratios, confidence, np.maximum))
        is_kept = _without_conflicts(pairs.members[:, is_conflict], credits, is_possible)
        posteriors = priors + self._support(ratios, confidence * is_kept, np.add)
        score = float((np.logaddexp(0, posteriors) - np.logaddexp(0, priors))[is_kept].sum())
        score -= float(np.logaddexp(0, priors)[~is_kept].sum())
        is_picked = np.array([bool(item.pick) for item in observations], bool)
        return Consensus(levels, observations, is_kept & ((posteriors > 0) | is_picked), score)

    def _support(self, ratios: Floats, confidence: Floats, combine: np.ufunc) -> Floats:
        """Returns a log likelihood ratio for each known height, which measures how well other known heights confirm it.

        `combine` is `np.maximum` for the best ratio among the pairs that include the height, or `np.add` for their
        mean.
        """
        subject, other = self._pairs.members.ravel(), self._pairs.members[::-1].ravel()
        logs = np.log(ratios.ravel() + 0.02)
        total = np.zeros(len(confidence))
        combine.at(total, subject, confidence[other] * logs)
        return (
            total if combine is np.maximum else total / np.bincount(subject, confidence[other], len(confidence)).clip(1)
        )

    def _classify(self, levels: ContourLevels) -> list[Observation | None]:
        """Interprets each known height as a contour's height or a spot height, or gives None if it can be neither."""
        picked = levels.contains([item.height for item in self.observations if item.pick])
        # Among spot heights, a pick is at a level only by chance.
        reach = ON_LINE_DISTANCE if 2 * picked.sum() < len(picked) else np.inf
        heights = np.array([item.height for item in self.observations])
        nearest = levels.heights(levels.levels(heights).round())
        is_exact = abs(heights - nearest) < 1.5 * np.minimum(1, _resolutions(heights))
        roles: list[Observation | None] = []
        for possible, is_level, exact, level in zip(
            self._possibilities, levels.contains(heights), is_exact, nearest, strict=True
        ):
            first, last = possible[0], possible[-1]
            if first.pick:
                roles.append(first if is_level and first.distance < reach else replace(first, is_on_line=False))
            elif first.source == HeightSource.COLOR:
                is_close = abs(first.height - level) < _COLOR_ERROR * levels.interval
                roles.append(replace(first, height=float(level)) if is_close else None)
            elif last.is_on_line:
                roles.append(last if is_level else None)
            else:
                roles.append(first if is_level and exact else last)
        return roles


def log_odds(observations: Sequence[Observation]) -> Floats:
    """Returns the prior log odds that each value on the map is a true height, and not misread or another number."""
    return np.asarray(logit(np.clip([item.certainty for item in observations], 1e-3, _MAX_CERTAINTY)))


def student_t_density(misses: Floats, spreads: Floats) -> Floats:
    """Returns the density of Student's t distribution with three degrees of freedom, whose tails allow gross errors."""
    return np.asarray(0.3676 / spreads / (1 + (misses / spreads) ** 2 / 3) ** 2)


def likelihood_factors(observations: Sequence[Observation], levels: ContourLevels, linked: LinkedLines) -> Floats:
    """Returns a factor for each known height that converts the probability density of its level to a likelihood ratio.

    The ratio compares the value being a true height with its being misread or some other number.
    """
    heights = np.array([item.height for item in observations])
    is_on_line = np.array([item.is_on_line for item in observations], bool)
    resolutions = _resolutions(heights)
    last_digits = np.minimum(1, resolutions)
    # Other numbers are spread evenly on a logarithmic scale, and round ones are the more common.
    backgrounds = np.maximum(last_digits, resolutions / 4) / (2 * np.maximum(abs(heights), 5 * last_digits))
    # A level's probability is divided among all the values that could be printed for it.
    deviations = abs(heights - levels.heights(levels.levels(heights).round()))
    widths = np.where(is_on_line, np.where(deviations < last_digits, 0, levels.interval / 10), levels.interval)
    factors = last_digits / np.maximum(last_digits, widths) / backgrounds
    # A colour always comes from the key, so it shows only which of the possible levels a line has.
    is_color = np.array([item.source == HeightSource.COLOR for item in observations], bool)
    factors[is_color] = 1 + np.ptp(heights[is_color]) / levels.interval if is_color.any() else 0
    if linked.index_lines:
        period = linked.index_lines.period
        is_index = ContourLevels(period * levels.interval).contains(heights)
        is_label = np.array([item.source == HeightSource.LABEL for item in observations], bool)
        factors *= np.where(is_label, 1 - _INDEX_LABEL_FRACTION + _INDEX_LABEL_FRACTION * period * is_index, 1)
    return np.asarray(factors)


def _resolutions(heights: Floats) -> Floats:
    """Returns the largest power of ten, from 0.001 to 1000, of which each height is a multiple."""
    powers = 10.0 ** np.arange(-3, 4)
    quotients = heights[:, None] / powers
    is_multiple = (abs(quotients - quotients.round()) < 1e-6) & ((heights[:, None] != 0) | (powers <= 1))
    return np.asarray(np.where(is_multiple, powers, powers[0]).max(axis=1))


def _without_conflicts(conflicts: Ints, credits: Floats, is_kept: Mask) -> Mask:
    """Returns a mask of the known heights that remain after one of each contradictory pair is discarded.

    `credits` is the evidence for each height. The heights that are discarded first are those whose opponents have the
    most evidence, relative to their own.
    """
    is_kept = is_kept.copy()
    while (conflicts := conflicts[:, is_kept[conflicts].all(axis=0)]).size:
        opposition = np.bincount(conflicts.ravel(), credits[conflicts[::-1]].ravel(), len(credits)) / credits
        is_spared = opposition == 0
        is_spared[np.where(opposition[conflicts[0]] < opposition[conflicts[1]], *conflicts)] = True
        is_kept &= is_spared
    return is_kept
