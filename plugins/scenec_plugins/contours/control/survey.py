"""Gathers all the control of a drawing, and leaves out what the rest contradicts."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from scenec.errors import InputError
from scenec.spatial.rotation import Floats
from scenec_plugins.contours.control import sides
from scenec_plugins.contours.control.colors import read_colors
from scenec_plugins.contours.control.heights import Control, Pairs, Pick
from scenec_plugins.contours.control.interval import Ladder, agreements, in_consensus, intervals_shown
from scenec_plugins.contours.control.labels import find_labels, find_spot_heights
from scenec_plugins.contours.control.picks import picks_as_control
from scenec_plugins.contours.drawing import Drawing
from scenec_plugins.contours.options import ContourOptions

ON_THE_INK = 1.5  # cells from the middle of a line

# lines that may be lost between two heights, where they are broken
_HIDDEN = 2.5
_HIDDEN_SHARE = 0.4
_LEGIBLE = 0.3  # certainties
_AMONG_MANY = 0.45  # certainties
_PLAIN = 0.7  # certainties
_NEEDS_PICKS = (
    "needs `picks`: clicks near some lines, with their heights, since too few labels can be read in it; "
    "if the picture's shades are heights, give `type: dem`"
)


@dataclass(frozen=True)
class Survey:
    """All that is known of heights before the lines are solved."""

    ladder: Ladder | None
    """None where steps are uneven, or unknown."""
    control: list[Control]
    rejected: list[Control]
    """Plain labels that the others contradict."""
    leans: Floats
    """By piece, the log odds that its front has the greater number."""


def survey(
    drawing: Drawing,
    picks: Sequence[Pick],
    options: ContourOptions,
    trial_levels: Callable[[Floats], Floats],
    *,
    is_depth: bool,
) -> Survey:
    """`trial_levels` solves the lines alone, given leans. `is_depth` says that greater numbers are lower."""
    network = drawing.network
    picked = picks_as_control(picks, drawing, options.search_radius)
    numbers = [number for number in drawing.numbers if drawing.frame.depths(number.centre) > 0]
    labels = find_labels(drawing, numbers)
    printed = [label.control(network) for label in labels] + read_colors(drawing)
    if not (picked or printed or len(numbers) > 1):
        raise InputError(_NEEDS_PICKS)
    uphill = sides.rings_are_hills(network, has_picked_lines=any(own.is_on_line for own in picked))
    uphill += sides.ticks_point_down(drawing) + sides.water_lies_low(drawing)
    is_told = picked and options.interval and (network.is_roomy or not numbers)
    trial = np.zeros(len(uphill)) if is_told else trial_levels(uphill)

    legible = [own for own in printed if own.certainty > (_LEGIBLE if network.is_roomy else _AMONG_MANY)]
    interval = (
        options.interval or _picked_interval(picked, trial, drawing) or _printed_interval(legible, trial, drawing)
    )
    if not interval:
        if not picked and len({own.height for own in legible}) < 2:
            raise InputError(_NEEDS_PICKS)
        return Survey(None, picked or legible, [], uphill)
    on_lines = [own.height for own in picked or legible if own.is_on_line]
    shows_base = 2 * len(on_lines) >= len(picked) if picked else drawing.is_mostly_whole
    ladder = Ladder.through(on_lines if shows_base else [], interval)

    picked = _with_spots(picked, ladder, drawing)
    printed = [own for own in printed if ladder.holds(own.height)]
    printed += find_spot_heights(drawing, [number for number in numbers if not ladder.holds(number.value)])
    if printed and not network.is_roomy:  # Many numbers are misread there, and many lines lie between any two.
        printed = list(compress(printed, in_consensus(printed + picked, trial, interval, drawing)))
    kept = _outvoted(printed, picked, ladder, trial, drawing)
    if not picked and not (agreements(kept, trial, interval, drawing).any() or (drawing.is_clean and len(kept) > 1)):
        if options.interval and (shown := _printed_interval(legible, trial, drawing)):
            raise InputError(f"its labels show a line every {shown:g}, not {interval:g}; check `interval`")
        raise InputError(_NEEDS_PICKS)
    points = {own.point for own in kept}
    uphill += sides.label_tops_point_up([label for label in labels if label.point in points], network)
    spots = {own.height for own in kept if not own.is_on_line}
    rejected = [
        own for own in legible if own.certainty > _PLAIN and own.point not in points and own.height not in spots
    ]
    if not picked and len(rejected) >= max(2, sum(own.certainty > _PLAIN for own in kept)):
        raise InputError(f"half of its labels do not fit a line every {interval:g}; give `interval`, or `picks`")
    return Survey(ladder, picked + kept, rejected, -uphill if is_depth else uphill)


def _picked_interval(picked: list[Control], trial: Floats, drawing: Drawing) -> float | None:
    """It must suit every pick on a clean drawing, or else the steps are uneven."""
    on_lines = [own for own in picked if own.is_on_line]
    heights = [own.height for own in on_lines]
    pairs = Pairs.among(on_lines, drawing.network)
    for interval in intervals_shown(on_lines, trial, drawing):
        ladder = Ladder.through(heights, interval)
        has_own_levels = ladder.holds(heights).all() and len({*ladder.levels(heights).round()}) == len({*heights})
        is_suited = has_own_levels and (too_steep(on_lines, pairs, ladder, drawing) <= 0).all()
        if is_suited or (not drawing.is_clean and ladder.holds(heights).mean() > 0.5):
            return interval
    return None


def _printed_interval(printed: list[Control], trial: Floats, drawing: Drawing) -> float | None:
    """A label or two may be misread. Where many do not suit it, or the same one twice, the steps are uneven."""
    for interval in intervals_shown(printed, trial, drawing)[:1]:
        ladder = Ladder.through([own.height for own in printed], interval)
        on_levels = [own for own in printed if ladder.holds(own.height)]
        kept = {own.height for own in _outvoted(on_levels, [], ladder, trial, drawing)}
        odd = Counter(own.height for own in printed if own.certainty > _PLAIN and own.height not in kept)
        if not drawing.is_mostly_whole or (odd.total() <= len(printed) / 4 and max(odd.values(), default=0) < 2):
            return interval
    return None


def are_mostly_spots(picked: Sequence[Control], ladder: Ladder) -> bool:
    """If so, the other picks are round only by chance."""
    return bool(2 * ladder.holds([own.height for own in picked]).sum() < len(picked))


def _with_spots(picked: list[Control], ladder: Ladder, drawing: Drawing) -> list[Control]:
    """A height that no line can have is the ground's."""
    reach = (ON_THE_INK if drawing.is_clean else 0) if are_mostly_spots(picked, ladder) else np.inf
    return [
        own if ladder.holds(own.height) and own.distance < reach else replace(own, is_on_line=False) for own in picked
    ]


def too_steep(control: Sequence[Control], pairs: Pairs, ladder: Ladder, drawing: Drawing) -> Floats:
    """For each pair, by how many intervals its rise is more than the lines between can make."""
    off_lines = np.array([not own.is_on_line for own in control], int)[pairs.members].sum(axis=0)
    hidden = 0.5 if drawing.is_clean else 1.5 if drawing.is_mostly_whole else _HIDDEN + _HIDDEN_SHARE * pairs.steps
    return np.asarray(pairs.rises / ladder.interval - pairs.steps - off_lines - hidden)


def _outvoted(
    printed: list[Control], picked: list[Control], ladder: Ladder, trial: Floats, drawing: Drawing
) -> list[Control]:
    """Without those that were misread or are not heights. One that others bear out is the last to go."""
    credit = np.array([own.certainty for own in printed]) * (1 + agreements(printed, trial, ladder.interval, drawing))
    while printed:
        control = printed + picked
        pairs = Pairs.among(control, drawing.network)
        clashes = pairs.members[:, (too_steep(control, pairs, ladder, drawing) > 0) & (pairs.members[0] < len(printed))]
        if not clashes.size:
            break
        credits = np.append(credit, np.full(len(picked), 10 * credit.max()))
        against = np.bincount(clashes.ravel(), credits[clashes[::-1]].ravel(), len(control)) / credits
        against[len(printed) :] = 0
        is_kept = against == 0
        is_kept[np.where(against[clashes[0]] < against[clashes[1]], *clashes)] = True
        credit = credit[is_kept[: len(printed)]]
        printed = list(compress(printed, is_kept))
    return printed
