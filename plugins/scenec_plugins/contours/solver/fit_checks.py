"""Finds the reasons to distrust a solution that its estimated error does not show."""

from collections.abc import Callable
from itertools import compress

import numpy as np

from scenec.errors import InputError
from scenec_plugins.contours.arrays import Mask
from scenec_plugins.contours.control.heights import PLAIN
from scenec_plugins.contours.linking import LinkedLines
from scenec_plugins.contours.solver.pick_checks import contradiction
from scenec_plugins.contours.solver.search import Fit

NEEDS_PICKS = (
    "needs `picks`: clicks near some lines, with their heights, since too few labels can be read in it; "
    "if the image's shades are heights, give `type: dem`"
)

_LEAST_EVIDENCE = 7  # The log odds that the printed heights must have together, where there are no picks.
# The residual in levels beyond which a known height is missed, on a clean drawing and on a broken one
_MISSED = (0.4, 2.0)
# A pick is suspected of being mistyped if it is this many standard deviations and this fraction of the relief off.
_GROSS = (5, 0.25)
_SURPRISING = 4  # standard deviations


def reported_heights(fit: Fit, linked: LinkedLines) -> tuple[Mask, Mask]:
    """Returns which known heights are worth showing to the user, and which of them the lines agree with."""
    is_spot = np.array([not own.is_on_line for own in fit.control])
    exactness = linked.noise.exactness
    tolerances = _MISSED[0] * (1 + is_spot) * exactness + _MISSED[1] * (1 - exactness)
    is_fitting = fit.is_used & (abs(fit.solution.residuals[-len(fit.control) :]) < tolerances)
    # A printed height may drag its own line along with it, so it must also be predicted by the others.
    is_predicted = abs(fit.assessment.held_out) < np.maximum(1.5, _SURPRISING * fit.assessment.spreads)
    is_fitting &= is_predicted | [bool(own.pick) for own in fit.control] | (exactness > 0.5)
    explained = {own.number for own in compress(fit.control, is_fitting) if own.number}
    is_plain = [own.is_on_line and own.certainty > PLAIN and own.number not in explained for own in fit.control]
    return is_fitting | is_plain | [bool(own.pick) for own in fit.control], is_fitting


def check_fit(
    fit: Fit, linked: LinkedLines, warn: Callable[[str], None], *, has_given_interval: bool
) -> list[InputError]:
    """Raises an error for a pick that is certainly wrong, and returns the reasons to doubt the fit."""
    levels = fit.levels
    is_reported, is_fitting = reported_heights(fit, linked)
    if not is_reported.any():
        raise InputError(NEEDS_PICKS)
    order = np.argsort(-abs(fit.solution.residuals[-len(fit.control) :]), kind="stable")
    missed = [fit.control[index] for index in order if fit.control[index].pick and not is_fitting[index]]
    if missed and linked.noise.exactness > 0.5:
        raise contradiction(missed, levels)
    picked = [own for own in fit.control if own.pick]
    fitting = list(compress(fit.control, is_fitting))
    rejected = [own for own in compress(fit.control, is_reported & ~is_fitting) if not own.pick]
    plain = [own for own in fitting if not own.pick and own.certainty > PLAIN]
    doubts = _mistyped_picks(fit)
    if len(missed) > max(2, len(picked) / 2):
        names = ", ".join(str(own.pick) for own in missed[:3])
        doubts.append(
            InputError(
                f"the lines do not match {len(missed)} of its picks, such as {names}; check `interval`, and those"
            )
        )
    if len(rejected) >= (max(2, len(plain)) if picked else max(1, len(plain) / 2)):
        names = ", ".join(f"{own.height:g}" for own in rejected[:3])
        every = f"a line every {levels.interval:g}"
        # Several picks that agree may overrule the labels. One or two may not, since they may be mistyped.
        if len(picked) > 2:
            warn(f"its labels {names} do not fit the picks and {every}; check `interval` and the picks")
        elif picked and picked[0].pick:
            picks = " and ".join(str(own.pick) for own in picked)
            doubts.append(picked[0].pick.error(f"its labels {names} do not fit {picks} and {every}; check both"))
        else:
            advice = "give `picks`" if has_given_interval else "give `interval`, or `picks`"
            doubts.append(InputError(f"many of its labels, such as {names}, do not fit {every}; {advice}"))
    if not picked:
        evidence = np.logaddexp(0, fit.assessment.posteriors[is_fitting]).sum()
        if len({own.height for own in fitting}) < 2 or evidence < _LEAST_EVIDENCE:
            doubts.append(InputError(NEEDS_PICKS))
    elif len({own.height for own in fitting}) == 1:
        warn("all its known heights are the same, so the terrain is assumed to rise from the edge of the map")
    return doubts


def _mistyped_picks(fit: Fit) -> list[InputError]:
    """Returns an error for the pick that the other known heights predict worst, if it is grossly off."""
    assessment = fit.assessment
    misses = abs(assessment.held_out) * [bool(own.pick) for own in fit.control]
    is_gross = (
        (misses > _GROSS[0] * assessment.spreads) & (misses > _GROSS[1] * np.ptp(fit.solution.levels)) & (misses > 3)
    )
    worst = int((misses * is_gross).argmax())
    pick = fit.control[worst].pick
    if not (pick and is_gross[worst]):
        return []
    expected = pick.height + assessment.held_out[worst] * fit.levels.interval
    return [pick.error(f"the lines and the other heights suggest about {expected:.4g} for the pick {pick}; check it")]
