"""Assigns a height to every contour segment, from the user's picks and the heights printed on the map."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
from scipy.special import softmax

from scenec.arrays import Floats
from scenec.contouring import ContourLines, LineNetwork
from scenec.contouring.arrays import Mask
from scenec.errors import InputError
from scenec_plugins.contours.conventions import Conventions
from scenec_plugins.contours.evidence import priors as slope_priors
from scenec_plugins.contours.evidence.colors import heights_from_colors
from scenec_plugins.contours.evidence.consensus import Consensus, HeightEvidence
from scenec_plugins.contours.evidence.interval import ContourLevels
from scenec_plugins.contours.evidence.labels import possible_heights
from scenec_plugins.contours.evidence.observations import LEGIBLE_CERTAINTY, HeightSource, Observation, Pick
from scenec_plugins.contours.evidence.picks import picks_as_observations
from scenec_plugins.contours.linking import LinkedLines
from scenec_plugins.contours.options import ContourOptions
from scenec_plugins.contours.solver.fit_checks import NEEDS_INTERVAL, NEEDS_PICKS, check_fit, reported_heights
from scenec_plugins.contours.solver.levels import Probes, trial_levels
from scenec_plugins.contours.solver.pick_checks import (
    check_pick_positions,
    check_picks_against_labels,
    check_rises,
    check_uneven_steps,
    find_uneven_pick,
)
from scenec_plugins.contours.solver.search import Fit, best_fits, better_interval, ranked_choices
from scenec_plugins.contours.solver.uncertainty import temperature
from scenec_plugins.contours.solver.uneven import fits_picks, has_uneven_labels, heights_by_line, known_fraction

_PROBES = 3000
# The mean residual of a segment's equations, in intervals, at which its weight drops and at which it is uncertain
_DOWNWEIGHT_RESIDUAL = 0.25
_UNCERTAIN_RESIDUAL = 0.6
# The log odds of a contour segment's uphill side, below which the choice is a tie and below which it is uncertain
_TIE_ODDS = 0.7
_CERTAIN_ODDS = 3


@dataclass(frozen=True)
class LineHeights:
    """Stores the solved heights of the contour lines, and the estimated uncertainty of those heights."""

    linked: LinkedLines
    contours: ContourLines
    levels: ContourLevels | None
    """The evenly spaced contour levels, or None if the steps between lines are uneven."""
    is_uncertain: Mask
    """Whether the height of each contour segment is uncertain."""
    observations: list[Observation]
    fits: Mask
    """Whether the lines agree with each known height."""
    probes: Floats
    """Evenly spread positions on the map, in cells, at which the error is estimated."""
    variances: Floats
    """The estimated squared error of the height at each probe."""
    problems: list[InputError] = field(default_factory=list)
    """The reasons to reject the heights, other than their estimated error."""
    better_interval: Callable[[], float | None] = lambda: None
    """A function that returns an interval that fits the known heights much better than the user's, or None."""
    has_odd_labels: bool = False
    """Whether many clear labels are not multiples of the interval that the user gave."""
    predictions: tuple[Floats, Floats] | None = None
    """The leave-one-out residual of each known height, and the expected size of that residual, in intervals."""

    def height_of(self, piece: int) -> float:
        """Returns the height of a contour segment, rounded to the nearest contour level."""
        height = float(self.contours.heights[piece])
        return float(self.levels.heights(self.levels.levels(height).round())) if self.levels else height


def assign_heights(
    linked: LinkedLines,
    picks: Sequence[Pick],
    conventions: Conventions,
    options: ContourOptions,
    warn: Callable[[str], None],
) -> LineHeights:
    """Solves for the height of every contour segment, in the unit and sign of the heights that the user gave."""
    picked = picks_as_observations(picks, linked, options.search_radius)
    possibilities = [[item] for item in picked + heights_from_colors(linked, conventions.key_factor)]
    possibilities += possible_heights(linked, conventions.label_factor)
    if not possibilities:
        raise InputError(NEEDS_PICKS)
    priors = _priors(linked, picked, conventions)
    # On a clean drawing with only picks, the lines between two picks can be counted without a trial solution.
    is_exact = linked.noise.exactness > 0.5
    needs_trial = not (options.interval and is_exact) or len(possibilities) > len(picked)
    evidence = HeightEvidence(possibilities, linked, trial_levels(linked, priors) if needs_trial else None)
    stated = linked.sheet.notes.interval and linked.sheet.notes.interval * abs(conventions.label_factor)
    choices = ranked_choices(evidence, linked, options.interval, stated)
    probes = _probe_positions(linked)

    if not choices and not picked:
        raise InputError(NEEDS_PICKS)
    if not options.interval:
        suitable = [choice for choice in choices if fits_picks(choice[1], linked)]
        # A pick that does not fit the interval of the labels is mistyped, and the checks below report it.
        is_shown = choices and len({item.height for item in choices[0][1].kept if item.number}) > 2
        choices = choices if is_shown else suitable
        if choices and has_uneven_labels(choices[0][1], evidence.observations, linked):
            # The labels give the lines their heights, so a pick belongs to a line only if a label has its height.
            printed = evidence.observations[len(picked) :]
            labelled = {item.height for item in printed}
            spots = [replace(item, is_on_line=item.is_on_line and item.height in labelled) for item in picked]
            with suppress(InputError):  # If the heights contradict each other, some are wrong after all.
                return _with_uneven_steps(linked, spots + printed, probes, warn)
    if not choices:
        if is_exact:
            check_pick_positions(picked, None, linked, options.search_radius)
        return _with_uneven_steps(linked, evidence.observations, probes, warn)
    consensus = choices[0][1]
    if is_exact:
        check_pick_positions(consensus.observations[: len(picked)], consensus.levels, linked, options.search_radius)
    check_rises(consensus, linked)

    probed = Probes.at(probes, linked.network)
    fits = best_fits([(prior, _with_picks(item)) for prior, item in choices], linked, priors, probed)
    problems = check_fit(fits[0], linked, warn, has_given_interval=bool(options.interval))
    heights = _line_heights(fits, linked, probes, probed, problems)
    if not options.interval:
        return heights
    score = choices[0][0] + consensus.score
    labels = [
        item.height
        for item in evidence.observations
        if item.source == HeightSource.LABEL and item.certainty > LEGIBLE_CERTAINTY
    ]
    return replace(
        heights,
        better_interval=lambda: better_interval(evidence, linked, stated, consensus.levels, score),
        has_odd_labels=bool(np.sum(~consensus.levels.contains(labels)) >= max(2, len(labels) / 4)),
    )


def _priors(linked: LinkedLines, picked: Sequence[Observation], conventions: Conventions) -> Floats:
    """Returns the prior log odds that each contour segment's normal points towards greater values."""
    inward = slope_priors.ring_prior(linked.network, has_picked_lines=any(item.is_on_line for item in picked))
    downhill_ticks = slope_priors.tick_prior(linked)
    # On a depth chart, most rings are basins, and all the lines are in water.
    if conventions.may_be_depths:
        return inward - downhill_ticks
    return inward + downhill_ticks + slope_priors.water_prior(linked)


def _with_picks(consensus: Consensus) -> Consensus:
    """Returns a copy of the set of mutually consistent heights that also includes every height that the user gave.

    Such a height has passed the checks, so it is used even if missing lines make it seem inconsistent with its
    neighbours.
    """
    return consensus._replace(is_kept=consensus.is_kept | [bool(item.pick) for item in consensus.observations])


def _probe_positions(linked: LinkedLines) -> Floats:
    shape = linked.network.nearest.shape
    step = np.sqrt(np.prod(shape) / _PROBES)
    positions = np.mgrid[step / 2 : shape[0] : step, step / 2 : shape[1] : step].reshape(2, -1).T
    positions = positions[linked.frame.depths(positions) >= 0]
    return np.asarray(positions if len(positions) else linked.network.lines.points[:1], float)


def _line_heights(
    fits: Sequence[Fit], linked: LinkedLines, positions: Floats, probes: Probes, problems: list[InputError]
) -> LineHeights:
    """Converts the solver's best solution to contour heights. Its other solutions add to the estimated error."""
    best = fits[0]
    levels, assessment = best.levels, best.assessment
    heights = levels.heights(best.solution.levels)
    beyond = heights[:, None] + levels.interval * best.solution.signs[:, None] * (-1, 1)
    margins = best.solution.margins * assessment.is_connected
    # A line whose higher side is a tie gets almost no weight, so the surface is interpolated across it.
    confidence = np.where(margins < _TIE_ODDS, 1e-3, 1) / (1 + (assessment.misfits / _DOWNWEIGHT_RESIDUAL) ** 2) ** 2
    is_uncertain = (margins < _CERTAIN_ODDS * temperature(linked)) | (assessment.misfits > _UNCERTAIN_RESIDUAL)
    contours = ContourLines(linked.network, heights, beyond, confidence, levels.interval)

    variances = (assessment.count_variances + assessment.sign_variances) * levels.interval**2
    # Another interval adds error in proportion to its probability and to how much it changes the terrain.
    for fit, probability in zip(fits, softmax([fit.score for fit in fits]), strict=True):
        differences = (fit.levels.heights(fit.solution.levels) - heights)[probes.pieces]
        variances += probability * np.median(differences[probes.neighbours] ** 2, axis=1)
    is_reported, is_fitting = reported_heights(best, linked)
    observations = list(compress(best.observations, is_reported))
    return LineHeights(
        linked,
        contours,
        levels,
        is_uncertain,
        observations,
        is_fitting[is_reported],
        positions,
        variances,
        problems,
        predictions=(assessment.held_out[is_reported], assessment.spreads[is_reported]),
    )


def _with_uneven_steps(
    linked: LinkedLines, observations: list[Observation], probes: Floats, warn: Callable[[str], None]
) -> LineHeights:
    """Returns the line heights of a map whose contour levels are unevenly spaced.

    No height can be inferred on such a map, so only the lines that have a known height are used.
    """
    network = linked.network
    lines = network.lines
    by_line = heights_by_line(observations, linked)
    check_picks_against_labels(by_line, observations, linked)
    is_known = np.isin(np.arange(len(lines.sizes)), list(by_line))
    if len({item.height for item in by_line.values()}) == 1:
        raise InputError("all the picks have the same height, so the relief is unknown; give `interval`")
    if known_fraction(by_line, linked) < 0.5 * (1 - linked.noise.exactness) or not by_line:
        raise InputError(NEEDS_INTERVAL)
    is_skipped = ~is_known[lines.owners[network.points_near(probes)]]
    if not is_known.all():
        network = LineNetwork.of(lines.select(is_known[lines.owners]), network.nearest.shape)
    check_uneven_steps(network, list(by_line.values()))
    if not is_known.all():
        longest = np.argsort(-lines.sizes * ~is_known, kind="stable")[: min(5, np.count_nonzero(~is_known))]
        middles = linked.view.to_pixels(lines.points[(lines.starts + lines.sizes // 2)[longest]])
        warn(
            f"{np.count_nonzero(~is_known)} of {len(is_known)} lines have no known height and are skipped, because "
            "the interval is uneven; "
            f"a pick would help most at {', '.join(f'({x:.0f}, {y:.0f})' for y, x in middles)}"
        )
    contours = ContourLines.of_known_lines(network, np.array([item.height for item in by_line.values()]))
    used = [item for item in observations if item.pick or item in by_line.values()]
    distances = np.hypot(*(network.lines.points[network.points_near(probes)] - probes).T)
    variances = is_skipped * (contours.step * distances / linked.network.spacing) ** 2
    problems = find_uneven_pick(network, list(by_line.values()))
    is_uncertain = np.zeros(len(network.sizes), bool)
    return LineHeights(
        linked, contours, None, is_uncertain, used, np.ones(len(used), bool), probes, variances, problems
    )
