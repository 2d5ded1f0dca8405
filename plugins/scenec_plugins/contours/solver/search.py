"""Chooses the contour interval and the known heights to accept, by solving the most promising candidates."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats
from scenec.contouring.arrays import Mask
from scenec_plugins.contours.evidence.consensus import Consensus, HeightEvidence
from scenec_plugins.contours.evidence.interval import ContourLevels, possible_intervals, possible_levels
from scenec_plugins.contours.evidence.observations import Observation
from scenec_plugins.contours.evidence.priors import label_prior
from scenec_plugins.contours.linking import LinkedLines
from scenec_plugins.contours.solver.levels import Probes, Solution, solve_levels
from scenec_plugins.contours.solver.uncertainty import Assessment, assess

_STATED_ODDS = 8  # The prior log odds in favour of the interval that the map states.
_SCORE_MARGIN = 6  # A choice is solved if its score is within this of the best.
_MAX_CANDIDATES = 3
_MAX_WORK = 30_000  # The limit on contour segments times solves. A larger map is solved only once.


class Fit(NamedTuple):
    """Stores the solved line heights for one choice of contour levels, and the score of that choice."""

    levels: ContourLevels
    observations: list[Observation]
    is_used: Mask
    solution: Solution
    assessment: Assessment
    score: float


def ranked_choices(
    evidence: HeightEvidence, linked: LinkedLines, given: float | None, stated: float | None
) -> list[tuple[float, Consensus]]:
    """Returns the candidate choices of contour interval and base height, with the most probable first.

    Each is a pair of its prior log odds and the known heights that agree under it.
    """
    period = linked.index_lines.period if linked.index_lines else 1
    intervals = {given: 0.0} if given else possible_intervals(evidence.observations, period)
    if stated and not given:
        intervals[stated] = _STATED_ODDS
    choices = [
        (prior + offset_prior, evidence.consensus(levels))
        for interval, prior in intervals.items()
        for levels, offset_prior in possible_levels(evidence.observations, interval).items()
    ]
    return sorted((item for item in choices if item[1].is_kept.any()), key=lambda item: -item[0] - item[1].score)


def better_interval(
    evidence: HeightEvidence, linked: LinkedLines, stated: float | None, levels: ContourLevels, score: float
) -> float | None:
    """Returns a clearly different contour interval that scores much better than the one in use, or None."""
    for prior, consensus in ranked_choices(evidence, linked, None, stated)[:1]:
        is_different = abs(np.log(consensus.levels.interval / levels.interval)) > np.log(1.4)
        if is_different and prior + consensus.score > score + _SCORE_MARGIN:
            return consensus.levels.interval
    return None


def best_fits(
    choices: Sequence[tuple[float, Consensus]], linked: LinkedLines, priors: Floats, probes: Probes
) -> list[Fit]:
    """Solves the contour heights for the likeliest intervals and base heights, and returns the results, best first."""
    solves = _MAX_WORK // len(linked.network.sizes)
    scores = [prior + consensus.score for prior, consensus in choices]
    count = min(_MAX_CANDIDATES, max(1, solves - 1), sum(score > scores[0] - _SCORE_MARGIN for score in scores))
    fits = [
        _fit(choice.levels, choice.observations, choice.is_kept, prior, linked, priors, probes)
        for prior, choice in choices[:count]
    ]
    order = sorted(range(count), key=lambda index: -fits[index].score)
    best = fits[order[0]]
    for _ in range(min(2, solves - count)):
        # The solution shows which heights were discarded wrongly, and which were kept wrongly.
        is_picked = np.array([bool(item.pick) for item in best.observations])
        is_spot = [not item.is_on_line for item in best.observations]
        is_possible = best.levels.contains([item.height for item in best.observations]) | is_spot
        is_used = np.where(is_picked, best.is_used, is_possible & (best.assessment.posteriors > 0))
        if (is_used == best.is_used).all() or not is_used.any():
            break
        best = _fit(best.levels, best.observations, is_used, choices[order[0]][0], linked, priors, probes)
    return [best, *(fits[index] for index in order[1:])]


def _fit(
    levels: ContourLevels,
    observations: list[Observation],
    is_used: Mask,
    prior: float,
    linked: LinkedLines,
    priors: Floats,
    probes: Probes,
) -> Fit:
    priors = priors + label_prior(list(compress(observations, is_used)), linked.network)
    solution = solve_levels(linked, observations, is_used, levels, priors, probes)
    assessment = assess(solution, observations, levels, linked, probes)
    return Fit(levels, observations, is_used, solution, assessment, prior + assessment.score)
