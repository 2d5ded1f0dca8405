"""Finds the problems with a solution for the line heights that its estimated error does not reveal."""

from collections.abc import Callable
from itertools import compress

import numpy as np

from scenec.contouring.arrays import Mask
from scenec.errors import InputError
from scenec_plugins.contours.evidence.observations import LEGIBLE_CERTAINTY, Observation
from scenec_plugins.contours.linking import LinkedLines
from scenec_plugins.contours.solver.pick_checks import contradiction
from scenec_plugins.contours.solver.search import Fit

NEEDS_PICKS = (
    "the map needs `picks` (the pixels and heights of some of its lines), because too few of its labels can be read; "
    "if the image is a heightmap, give `type: dem`"
)

NEEDS_INTERVAL = (
    "the map needs `interval`, the height between adjacent lines, since the known heights do not determine it"
)

_MIN_EVIDENCE = 7  # The total log odds that the printed heights must have if there are no picks.
# The residual in levels beyond which a known height does not match, on a clean drawing and on a broken one
_MAX_RESIDUALS = (0.4, 2.0)
# A pick is suspected of being mistyped if it is this many standard deviations and this fraction of the relief off.
_GROSS_ERROR = (5, 0.25)
_MAX_DEVIATIONS = 4  # standard deviations


def reported_heights(fit: Fit, linked: LinkedLines) -> tuple[Mask, Mask]:
    """Returns two masks over the known heights: which to report to the user, and which match the solved contours."""
    is_spot = np.array([not item.is_on_line for item in fit.observations])
    exactness = linked.noise.exactness
    tolerances = _MAX_RESIDUALS[0] * (1 + is_spot) * exactness + _MAX_RESIDUALS[1] * (1 - exactness)
    is_fitting = fit.is_used & (abs(fit.solution.residuals[-len(fit.observations) :]) < tolerances)
    # A printed height may pull its own line toward itself, so the other heights must also predict it.
    is_predicted = abs(fit.assessment.held_out) < np.maximum(1.5, _MAX_DEVIATIONS * fit.assessment.spreads)
    is_fitting &= is_predicted | [bool(item.pick) for item in fit.observations] | (exactness > 0.5)
    explained = {item.number for item in compress(fit.observations, is_fitting) if item.number}
    is_legible = [
        item.is_on_line and item.certainty > LEGIBLE_CERTAINTY and item.number not in explained
        for item in fit.observations
    ]
    return is_fitting | is_legible | [bool(item.pick) for item in fit.observations], is_fitting


def check_fit(
    fit: Fit, linked: LinkedLines, warn: Callable[[str], None], *, has_given_interval: bool
) -> list[InputError]:
    """Checks solved line heights against the known heights, and returns any reasons to reject the solution.

    Raises an error for a pick that is certainly wrong.
    """
    levels = fit.levels
    is_reported, is_fitting = reported_heights(fit, linked)
    if not is_reported.any():
        raise InputError(NEEDS_PICKS)
    order = np.argsort(-abs(fit.solution.residuals[-len(fit.observations) :]), kind="stable")
    missed = [fit.observations[index] for index in order if fit.observations[index].pick and not is_fitting[index]]
    if missed and linked.noise.exactness > 0.5:
        raise contradiction(missed, levels)
    picked = [item for item in fit.observations if item.pick]
    fitting = list(compress(fit.observations, is_fitting))
    rejected = [item for item in compress(fit.observations, is_reported & ~is_fitting) if not item.pick]
    legible = [item for item in fitting if not item.pick and item.certainty > LEGIBLE_CERTAINTY]
    problems = _mistyped_picks(fit)
    if len(missed) > max(2, len(picked) / 2):
        names = ", ".join(str(item.pick) for item in missed[:3])
        problems.append(
            InputError(
                f"the contour lines do not match {len(missed)} picks, such as {names}; check them and `interval`"
            )
        )
    if len(rejected) >= (max(2, len(legible)) if picked else max(1, len(legible) / 2)):
        names = ", ".join(f"{item.height:g}" for item in rejected[:3])
        interval_phrase = f"a contour interval of {levels.interval:g}"
        # Several picks that agree may overrule the labels. One or two may not, since they may be mistyped.
        if len(picked) > 2:
            warn(f"the labels {names} do not fit the picks and {interval_phrase}; check `interval` and the picks")
        elif picked and picked[0].pick:
            picks = " and ".join(str(item.pick) for item in picked)
            problems.append(
                picked[0].pick.error(f"the labels {names} do not fit {picks} and {interval_phrase}; check both")
            )
        else:
            advice = "give `picks`" if has_given_interval else "give `interval`, or `picks`"
            problems.append(InputError(f"many labels, such as {names}, do not fit {interval_phrase}; {advice}"))
    if not picked:
        evidence = np.logaddexp(0, fit.assessment.posteriors[is_fitting]).sum()
        if len({item.height for item in fitting}) < 2 or evidence < _MIN_EVIDENCE:
            problems.append(InputError(NEEDS_PICKS))
    elif not (has_given_interval or linked.sheet.notes.interval) and _has_one_height(fitting):
        raise InputError(NEEDS_INTERVAL)
    elif len({item.height for item in fitting}) == 1:
        warn("all the known heights are the same, so the terrain is assumed to rise from the edge of the map")
    return problems


def _has_one_height(fitting: list[Observation]) -> bool:
    """Tests whether all known heights are equal, apart from printed zeros, since a small ring is often read as 0."""
    return len({item.height for item in fitting if item.pick or item.height}) < 2


def _mistyped_picks(fit: Fit) -> list[InputError]:
    """Returns a list with an error for the user's height that the other known heights predict worst.

    The list is empty unless the difference is so large that the height is probably mistyped.
    """
    assessment = fit.assessment
    misses = abs(assessment.held_out) * [bool(item.pick) for item in fit.observations]
    is_gross = (
        (misses > _GROSS_ERROR[0] * assessment.spreads)
        & (misses > _GROSS_ERROR[1] * np.ptp(fit.solution.levels))
        & (misses > 3)
    )
    worst = int((misses * is_gross).argmax())
    pick = fit.observations[worst].pick
    if not (pick and is_gross[worst]):
        return []
    expected = pick.height + assessment.held_out[worst] * fit.levels.interval
    return [pick.error(f"the lines and the other heights suggest about {expected:.4g} for the pick {pick}; check it")]
