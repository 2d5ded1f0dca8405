"""Decides whether a terrain is probably right, and describes it to the user."""

from collections import Counter

import numpy as np

from scenec.errors import InputError
from scenec_plugins.contours.draft import Draft

# The estimate is itself uncertain, so a terrain is accepted only if it is within a fraction of the tolerance.
# On a badly broken map the estimate is less reliable. These are the fractions at two miss rates.
_SAFETY = (0.6, 0.45)
_MISS_RATES = (0.007, 0.015)
_WORTH_A_WARNING = 0.005  # The fraction of a terrain that may be uncertain without a warning.


def risk(draft: Draft) -> float:
    """Returns the estimated error relative to the largest that is accepted."""
    return draft.error / _largest_error(draft)


def _largest_error(draft: Draft) -> float:
    miss_rate = draft.lines.linked.noise.miss_rate if draft.lines else 0
    return float(np.interp(miss_rate, _MISS_RATES, _SAFETY)) * draft.tolerance


def objection(draft: Draft) -> InputError | None:
    """Returns the reason not to write the terrain, with advice, or None if it is probably right."""
    found = _objection(draft)
    if draft.lines and (found or draft.lines.has_odd_labels) and (interval := draft.lines.better_interval()):
        hint = f"its known heights suggest a line every {interval:.3g}, not {draft.step:g}, so check `interval`"
        return InputError(f"{found.message}. Also, {hint}" if found else hint)
    return found


def _objection(draft: Draft) -> InputError | None:
    if draft.doubts:
        return draft.doubts[0]
    for own in draft.known:
        if own.pick and not own.fits:
            return own.pick.error(f"the terrain cannot meet the pick {own.pick}; check it and its neighbours")
    if risk(draft) <= 1:
        return None
    advice = (
        f"add `picks`, which would help most at {_listed(draft.useful_picks)}"
        if draft.useful_picks
        else "its colours match its key too loosely; if it has contour lines, give `picks` and `interval`"
    )
    return InputError(
        f"the terrain may well be wrong: its estimated error is {draft.error:.2g}, "
        f"and at most {_largest_error(draft):.2g} is accepted; {advice}"
    )


def is_worth_picking(draft: Draft) -> bool:
    """Tests whether further picks would improve the terrain noticeably."""
    return bool(draft.useful_picks) and (draft.uncertain > _WORTH_A_WARNING or risk(draft) > 1)


def caution(draft: Draft) -> str | None:
    """Returns a warning about the part of an accepted terrain that is uncertain, if there is such a part."""
    if not is_worth_picking(draft):
        return None
    fraction = max(draft.uncertain, 0.01)
    pixels = _listed(draft.useful_picks)
    return f"the map does not determine {fraction:.0%} of the terrain; a pick would help most at {pixels}"


def origin(draft: Draft, given_interval: float | None, stated_interval: float | None) -> str:
    """Says what the heights were taken from, and how the contour interval is known."""
    if not (draft.lines and draft.lines.levels) or given_interval:
        return draft.origin
    return f"{draft.origin} ({'read from the map' if stated_interval == draft.step else 'inferred'})"


def agreement(draft: Draft) -> str:
    """Says how many known heights the terrain matches, and how large its error probably is."""
    given = Counter(own.source for own in draft.known)
    fitting = Counter(own.source for own in draft.known if own.fits)
    sources = ", ".join(f"{fitting[source]} of {count} {source}" for source, count in given.items())
    # Between the lines the surface is interpolated, which adds an error of its own.
    error = (draft.error**2 + (0.15 * draft.step) ** 2) ** 0.5
    return f"{f'matches {sources}; ' if sources else ''}estimated error {float(f'{error:.2g}'):g}"


def _listed(pixels: list[tuple[int, int]]) -> str:
    return ", ".join(map(str, pixels))
