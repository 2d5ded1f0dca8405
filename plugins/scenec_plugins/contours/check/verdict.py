"""Decides whether a draft terrain is accurate enough to write, and describes the result to the user."""

from collections import Counter

import numpy as np

from scenec.errors import InputError, approximately
from scenec_plugins.contours.draft import DraftTerrain

# The estimate is itself uncertain, so a terrain is accepted only if it is within a fraction of the tolerance.
# On a badly broken map the estimate is less reliable. These are the fractions at two miss rates.
_SAFETY_FACTORS = (0.6, 0.45)
_MISS_RATES = (0.007, 0.015)
_MAX_UNCERTAIN_FRACTION = 0.005  # The fraction of a terrain that may be uncertain without a warning.


def error_ratio(draft: DraftTerrain) -> float:
    """Returns the terrain's estimated error divided by the largest error that is accepted."""
    return draft.error / accepted_error(draft)


def accepted_error(draft: DraftTerrain) -> float:
    """Returns the largest estimated error at which a terrain is accepted."""
    miss_rate = draft.lines.linked.noise.miss_rate if draft.lines else 0
    return float(np.interp(miss_rate, _MISS_RATES, _SAFETY_FACTORS)) * draft.tolerance


def rejection(draft: DraftTerrain) -> InputError | None:
    """Returns an error that says why the terrain is rejected and what to do, or None if the terrain is accepted."""
    found = _first_problem(draft)
    if draft.lines and (found or draft.lines.has_odd_labels) and (interval := draft.lines.better_interval()):
        hint = (
            f"the known heights suggest a contour interval of {approximately(interval, 3)}, "
            f"not {draft.step:g}, so check `interval`"
        )
        return InputError(f"{found.message}. Also, {hint}" if found else hint)
    return found


def _first_problem(draft: DraftTerrain) -> InputError | None:
    if draft.problems:
        return draft.problems[0]
    for known in draft.known:
        if known.pick and not known.fits:
            return known.pick.error(
                f"the terrain cannot pass through the pick {known.pick}; check it and the nearby picks"
            )
    if error_ratio(draft) <= 1:
        return None
    advice = (
        f"add `picks`, which would help most at {_format_pixels(draft.suggested_picks)}"
        if draft.suggested_picks
        else "the map's colours match its colour key poorly; if it has contour lines, give `picks` and `interval`"
    )
    return InputError(
        f"the terrain may be wrong: its estimated error is {approximately(draft.error)}, "
        f"and at most {approximately(accepted_error(draft))} is accepted; {advice}"
    )


def needs_more_picks(draft: DraftTerrain) -> bool:
    """Tests whether more picks (heights that the user gives) would improve the terrain noticeably."""
    return bool(draft.suggested_picks) and (draft.uncertain > _MAX_UNCERTAIN_FRACTION or error_ratio(draft) > 1)


def uncertainty_warning(draft: DraftTerrain) -> str | None:
    """Returns a warning about the uncertain part of an accepted terrain, or None if that part is negligible."""
    if not needs_more_picks(draft):
        return None
    fraction = max(draft.uncertain, 0.01)
    pixels = _format_pixels(draft.suggested_picks)
    return f"{fraction:.0%} of the terrain is uncertain; another pick would help most at {pixels}"


def describe_source(draft: DraftTerrain, given_interval: float | None, stated_interval: float | None) -> str:
    """Returns text that says what the heights were derived from, and whether the interval was read or inferred."""
    if not (draft.lines and draft.lines.levels) or given_interval:
        return draft.origin
    return f"{draft.origin} ({'read from the map' if stated_interval == draft.step else 'inferred'})"


def describe_agreement(draft: DraftTerrain) -> str:
    """Returns text that says how many known heights the terrain matches, and gives the terrain's estimated error."""
    given = Counter(known.source for known in draft.known)
    fitting = Counter(known.source for known in draft.known if known.fits)
    sources = ", ".join(f"{fitting[source]} of {count} {source}" for source, count in given.items())
    # The surface is interpolated between the lines, which adds a further error.
    error = (draft.error**2 + (0.15 * draft.step) ** 2) ** 0.5
    return f"{f'matches {sources}; ' if sources else ''}estimated error {approximately(error)}"


def _format_pixels(pixels: list[tuple[int, int]]) -> str:
    return ", ".join(map(str, pixels))
