"""Finds the picks that are inconsistent with their neighbours.

The label page flags more picks than a conversion rejects, since it costs the user little to check one.
"""

import numpy as np

from scenec_plugins.contours.control.heights import Control, Pairs, Pick
from scenec_plugins.contours.control.interval import ContourLevels
from scenec_plugins.contours.line_heights import LineHeights
from scenec_plugins.contours.linking import LinkedLines
from scenec_plugins.contours.surface.bands import usual_step

_FEWEST_WITNESSES = 3  # The number of other known heights that are needed to establish the interval.
_ON_THE_LINE = 3  # The distance in cells within which a pick is compared with its line.
_OFF_A_LEVEL = 0.35  # The most that a spot height so near a line can differ from it, in intervals.
_A_SIDE = 0.3  # The fraction of the length that faces a line, on both of its sides, that counts as one whole side.


def suspects(reading: LineHeights, linked: LinkedLines) -> list[Pick]:
    """Returns the picks that do not match the lines, or else the one that conflicts most with its neighbours."""
    missed = [own.pick for own, fits in zip(reading.control, reading.fits, strict=True) if own.pick and not fits]
    control = [own for own, fits in zip(reading.control, reading.fits, strict=True) if fits]
    if missed:
        return missed
    pairs = Pairs.among(control, linked.network)
    return (
        _between_levels(control, pairs)
        or _too_steep(control, pairs, reading.levels, linked)
        or _unlike_its_surroundings(control, reading, linked)
    )


def _unlike_its_surroundings(control: list[Control], reading: LineHeights, linked: LinkedLines) -> list[Pick]:
    """Returns the latest pick that conflicts with the solved levels of the lines, if there is one.

    Such a pick is on a line but between levels, or its line faces a line two levels away along the whole of one side.
    """
    network = linked.network
    if not reading.levels or np.average(linked.is_whole, weights=network.lines.sizes) < 0.5:
        return []
    across = network.across
    is_countable = linked.is_whole.all()  # On a scan, the line between two others may simply have been missed.
    lines = network.owners[across.pieces]
    levels = reading.levels.levels(reading.contours.heights)[across.pieces]
    for own in reversed(control):
        if not own.pick or own.distance > _ON_THE_LINE:
            continue
        level = reading.levels.levels(own.height)
        is_own = lines == network.lines.owners[own.point]
        is_facing = is_own[::-1] & ~is_own
        is_far = is_facing & (abs(levels - level) > 1.5) & is_countable
        lengths = across.squares * across.widths
        if (
            abs(level - level.round()) > _OFF_A_LEVEL
            or (is_far * lengths).sum() > _A_SIDE * (is_facing * lengths).sum()
        ):
            return [own.pick]
    return []


def _between_levels(control: list[Control], pairs: Pairs) -> list[Pick]:
    """Returns a pick on a line whose height is between the evenly spaced levels of all the others, if there is one."""
    is_on_line = np.array([own.is_on_line for own in control], bool)
    heights = np.array([own.height for own in control])
    are_next = is_on_line[pairs.members].all(axis=0) & (pairs.steps == 1) & (pairs.rises > 0)
    for number in np.flatnonzero(is_on_line)[::-1]:
        pick = control[number].pick
        rises = pairs.rises[are_next & (pairs.members != number).all(axis=0)]
        if pick and len(rises) >= _FEWEST_WITNESSES - 1:
            others = heights[is_on_line & (np.arange(len(control)) != number)]
            levels = ContourLevels(float(np.median(rises)), float(others[0]))
            if levels.holds(others).all() and not levels.holds(pick.height):
                return [pick]
    return []


def _too_steep(control: list[Control], pairs: Pairs, levels: ContourLevels | None, linked: LinkedLines) -> list[Pick]:
    """Returns the pick that is too many levels from the most neighbours, if there is one. Ties go to the later pick."""
    heights = np.unique([own.height for own in control if own.is_on_line])
    if not levels and len(heights) <= _FEWEST_WITNESSES:
        return []
    off_lines = np.array([not own.is_on_line for own in control], int)[pairs.members].sum(axis=0)
    most = pairs.steps + off_lines + 0.5 + 3 * linked.noise.count_error(pairs.steps)
    is_clash = pairs.rises / (levels.interval if levels else usual_step(heights)) > most
    clashes = np.bincount(pairs.members[:, is_clash].ravel(), minlength=len(control))
    picked = [
        (count, number, own.pick) for number, (count, own) in enumerate(zip(clashes, control, strict=True)) if own.pick
    ]
    count, _, worst = max(picked, default=(0, 0, None))
    return [worst] if worst and count else []
