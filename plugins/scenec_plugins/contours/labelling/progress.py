"""Judges from the effect of the latest picks whether a terrain is confirmed, and whether more picks would help.

A pick is a height that the user gave for a point. The estimated error rises and falls as picks are added, so the first
estimate that a conversion would accept is often too low. Picks far from the known heights test the terrain
independently of that estimate.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from scenec.arrays import Floats
from scenec.contouring.arrays import Singles
from scenec_plugins.contours.check import verdict
from scenec_plugins.contours.draft import DraftTerrain
from scenec_plugins.contours.evidence.observations import Pick
from scenec_plugins.contours.surface.correction import heights_at

_SAFE_ERROR_RATIO = 0.5  # A terrain with a lower error ratio needs no confirmation.
_FEW_HEIGHTS = 6  # With this many known heights to validate the estimate for a scan, that ratio is halved.
_CONFIRMING_PICKS = 3
_MAX_CHANGE = 0.5  # The most that those picks may change the terrain, as a fraction of the accepted error.
_TRIAL_PICKS = 6  # The number of picks over which a fall in the error is measured.
_MAX_FURTHER_PICKS = 20


class Outcome(NamedTuple):
    """The heights and the relative error of a draft terrain, kept to measure the effect of heights added later."""

    surface: Singles
    error_ratio: float


OutcomeOf = Callable[[Sequence[Pick]], Outcome | None]
"""A function that returns the outcome of some picks, or None if they give no terrain."""


def has_wide_margin(draft: DraftTerrain) -> bool:
    """Tests whether a terrain's estimated error is so far below the limit that the user need not check more heights."""
    assert draft.lines
    doubt = (1 - draft.lines.linked.noise.exactness) * _FEW_HEIGHTS / max(1, sum(item.fits for item in draft.known))
    return verdict.error_ratio(draft) * (1 + doubt) <= _SAFE_ERROR_RATIO


def is_confirmed(draft: DraftTerrain, picks: Sequence[Pick], reach: float, outcome_of: OutcomeOf) -> bool:
    """Tests whether the latest heights that the user gave agree with the terrain as it was before they were added.

    A pick within `reach` pixels of another known height tests nothing, and is not counted.
    """
    tests = _independent_picks(draft, picks, reach)
    before = outcome_of(picks[: tests[-_CONFIRMING_PICKS]]) if len(tests) >= _CONFIRMING_PICKS else None
    if not before or before.surface.shape != draft.surface.shape:
        return False
    change = np.nan_to_num(draft.surface - before.surface)
    pixels = np.array([(picks[index].y, picks[index].x) for index in tests[-_CONFIRMING_PICKS:]])
    misses = heights_at(change, np.array(draft.area.rows), np.array(draft.area.columns), pixels)
    typical = np.sqrt(np.mean(change[~np.isnan(draft.surface)] ** 2))
    return bool(abs(misses).max() <= draft.tolerance and typical <= _MAX_CHANGE * verdict.accepted_error(draft))


def confirming_gains(draft: DraftTerrain) -> tuple[Floats, Floats]:
    """Returns grid positions, and a score for how well a height that the user gave near each would test the terrain.

    A stray line can reverse a slope that the solver is sure of, so ground far from all known heights comes first.
    """
    assert draft.lines
    assert draft.pick_gains
    positions, gains = draft.pick_gains
    known = draft.lines.linked.view.to_cells(np.array([item.pixel for item in draft.known if item.fits]))
    return positions, (gains + gains.mean()) * KDTree(known).query(positions)[0] ** 2


def has_stalled(draft: DraftTerrain, picks: Sequence[Pick], reach: float, outcome_of: OutcomeOf) -> bool:
    """Tests whether the user's latest heights reduced the estimated error too slowly for it to become acceptable."""
    tests = _independent_picks(draft, picks, reach)
    before = outcome_of(picks[: tests[-_TRIAL_PICKS]]) if len(tests) >= 2 * _TRIAL_PICKS else None
    if not before:
        return False
    ratio = verdict.error_ratio(draft)
    fall = max(before.error_ratio - ratio, 0) / _TRIAL_PICKS
    return ratio - _MAX_FURTHER_PICKS * fall > 1


def _independent_picks(draft: DraftTerrain, picks: Sequence[Pick], reach: float) -> list[int]:
    """Returns the indices of the user's heights that are over `reach` pixels from all printed and earlier heights."""
    printed = [item.pixel for item in draft.known if item.fits and not item.pick]
    pixels = np.array([*printed, *((pick.y, pick.x) for pick in picks)])
    return [
        index - len(printed)
        for index in range(len(printed), len(pixels))
        if np.linalg.norm(pixels[:index] - pixels[index], axis=1).min(initial=np.inf) > reach
    ]
