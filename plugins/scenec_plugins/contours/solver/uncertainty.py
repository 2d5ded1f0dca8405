"""Estimates the error of solved line heights, by cross-validation and by weighing the alternative slope directions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from scenec.arrays import Floats
from scenec.contouring.arrays import Mask
from scenec.spatial.links import components
from scenec_plugins.contours.evidence.consensus import likelihood_factors, log_odds, student_t_density
from scenec_plugins.contours.evidence.interval import ContourLevels
from scenec_plugins.contours.evidence.observations import Observation, level_spreads
from scenec_plugins.contours.linking import LinkedLines
from scenec_plugins.contours.solver.levels import Probes, Solution

_RANDOM_LOADS = 16
_BATCH_SIZE = 64
_MAX_LINK_WEIGHT = 10  # The greatest weight of one link in the measures of misfit.
_MAX_VARIANCE = 1e4  # This is in squared levels.
_UNCONNECTED_ERROR = 2.0  # The error in levels of ground whose lines have no link to any known height.
# The prior variance of a link for each unit of the miss rate, and the prior's weight as a number of known heights
_LINK_VARIANCE = 2
_PRIOR_WEIGHT = 1
# The terrain's error is at least this fraction of the leave-one-out error of a known height.
_HELD_OUT_ERROR = 0.25
# The size of a gross miscount as a fraction of the relief, and its probability for each unit of the miss rate
_GROSS_MISCOUNT = 0.1
_GROSS_RATE = 3
_RESIDUAL_COST_SCALE = 3  # The cost of residuals that lowers the log odds of an alternative by 1, on a broken map.


class Assessment(NamedTuple):
    """Describes how well the evidence supports a solution for the line heights. Errors are in contour intervals."""

    held_out: Floats
    """The residual that each known height would have if it were omitted from the fit."""
    spreads: Floats
    """The expected size of each known height's leave-one-out residual."""
    posteriors: Floats
    """The log odds that each known height is true."""
    score: float
    """The log probability of the solution, up to a constant that is the same for every interval."""
    misfits: Floats
    """The mean residual of the equations between each contour segment and its neighbours."""
    is_connected: Mask
    """Whether a chain of neighbours connects each contour segment to a known height."""
    count_variances: Floats
    """The variance at each probe that is due to miscounted lines."""
    sign_variances: Floats
    """The variance at each probe that is due to slopes whose direction may be reversed."""


def assess(
    solution: Solution, observations: Sequence[Observation], levels: ContourLevels, linked: LinkedLines, probes: Probes
) -> Assessment:
    """Cross-validates the solved contour heights against the known ones, and estimates their error across the map."""
    network = linked.network
    equations = solution.equations
    link_count = len(equations.base_weights) - len(observations)
    weights = solution.weights[link_count:]
    is_used = weights > 0
    groups = components(len(network.sizes), *np.hstack([network.across.pieces, network.along[0]]))
    is_connected = np.isin(groups, groups[network.pieces[[item.point for item in observations]]][is_used])

    # For linear least squares, omitting an equation divides its residual by one minus its leverage.
    variances = _prediction_variances(equations.on_levels[link_count:], solution)
    remainders = (1 - weights * variances).clip(1e-6)
    held_out = solution.residuals[link_count:] / remainders
    variances = (variances / remainders).clip(max=_MAX_VARIANCE)
    position_variances = level_spreads(observations, network) ** 2
    priors = log_odds(observations)
    factors = likelihood_factors(observations, levels, linked)
    expected = link_variance = _LINK_VARIANCE * linked.noise.miss_rate
    is_testable = variances < _MAX_VARIANCE
    for _ in range(4):
        spreads = np.sqrt(position_variances + link_variance * variances)
        ratios = np.where(is_testable, student_t_density(held_out, spreads) * factors, 1)
        posteriors = priors + np.log(ratios + 1e-12)
        influences = expit(posteriors) * is_testable
        robustness = 4 / (3 + (held_out / spreads) ** 2)  # The weights of a fit to Student's t distribution.
        excess = influences @ ((robustness * held_out**2 - position_variances) / (variances + 0.1))
        link_variance = (max(excess, 0) + _PRIOR_WEIGHT * expected) / (influences.sum() + _PRIOR_WEIGHT)

    links = abs(equations.on_levels[:link_count]).T
    base_weights = equations.base_weights[:link_count].clip(max=_MAX_LINK_WEIGHT)
    misses = abs(solution.residuals[:link_count])
    overstatement = temperature(linked)
    score = (np.logaddexp(0, posteriors) - np.logaddexp(0, priors)).sum() / 2
    score += (solution.gain - base_weights @ np.minimum(misses, misses**2)) / overstatement

    random = np.random.default_rng(0).standard_normal((len(equations.base_weights), _RANDOM_LOADS), np.float32)
    drifts = solution.solve(equations.on_levels.T @ (np.sqrt(solution.weights)[:, None] * random))[probes.pieces]
    count_variances = np.where(
        is_connected[probes.pieces], link_variance * (drifts**2).mean(axis=1), _UNCONNECTED_ERROR**2
    )
    # A stray fragment has an uncertain level, but the surface there follows the lines around it.
    count_variances = np.median(count_variances[probes.neighbours], axis=1)
    count_variances = count_variances.clip(max=max(_UNCONNECTED_ERROR**2, 4 * float(np.median(count_variances))))
    # A discarded height that is only moderately off may be true after all, as above a cliff whose lines were lost.
    leeway = _GROSS_MISCOUNT * np.ptp(solution.levels[probes.pieces]) + spreads
    gross_ratios = student_t_density(held_out, leeway) * factors * _GROSS_RATE * linked.noise.miss_rate
    influences = np.where(is_used, 1, expit(priors + np.log(gross_ratios + 1e-12))) * is_testable
    count_variances = count_variances + _checked_variance(held_out, influences, is_used)
    # Residuals are hard evidence against an alternative. The shapes of lines are not, since long stretches of a valley
    # can look like a slope, so their evidence has a heavy tail.
    exactness = linked.noise.exactness
    added_costs = solution.added_costs.clip(0) / overstatement
    hard = np.minimum(solution.conflicts.clip(0) / overstatement, added_costs)
    # The odds for pairs of whole lines were fitted to real terrain, so their tail is lighter.
    whole = linked.noise.wholeness * np.average(linked.is_unbroken, weights=network.lines.sizes) ** 2
    chances = (
        0.5
        * np.exp(-hard / (_RESIDUAL_COST_SCALE - (_RESIDUAL_COST_SCALE - 1) * exactness))
        / (1 + added_costs - hard) ** (1 + whole)
    )
    weighted_shifts = chances[:, None].astype(np.float32) * solution.alternative_shifts**2
    sign_variances = weighted_shifts.max(axis=0) * is_connected[probes.pieces]
    sign_variances = np.minimum(sign_variances, 4 * np.median(sign_variances[probes.neighbours[:, :9]], axis=1))
    # With few known heights, the error estimate is itself poorly validated.
    sign_variances *= 1 + (2 / max(1, is_used.sum())) ** 2
    misfits = links @ (base_weights * misses) / (links @ base_weights + 1e-9)
    return Assessment(
        held_out, spreads, posteriors, float(score), misfits, is_connected, count_variances, sign_variances
    )


def _checked_variance(held_out: Floats, influences: Floats, is_used: Mask) -> float:
    """Returns the mean squared error that cross-validation of the known heights shows.

    The worst of the discarded heights is assumed to be misread, and is ignored.
    """
    discarded = np.sort((influences * held_out**2)[~is_used])[:-1]
    return float(
        (_HELD_OUT_ERROR**2 * (influences * held_out**2)[is_used].sum() + discarded.sum()) / max(1, influences.sum())
    )


def temperature(linked: LinkedLines) -> float:
    """Returns the factor by which the solver for contour heights is overconfident, which grows with gaps in lines.

    The solver's costs are divided by it to give log odds.
    Where lines are broken, the errors of the equations between adjacent contours are correlated.
    """
    return 1 + 30 * linked.noise.miss_rate


def _prediction_variances(rows: sparse.csr_array, solution: Solution) -> Floats:
    """Returns the variance of the least-squares prediction for each equation in `rows`.

    The unit is the variance of an equation of weight 1 between two contour segments.
    """
    parts = []
    for start in range(0, rows.shape[0], _BATCH_SIZE):
        loads = rows[start : start + _BATCH_SIZE].T.toarray(order="F")
        parts.append((loads * solution.solve(loads)).sum(axis=0))
    return np.concatenate(parts)
