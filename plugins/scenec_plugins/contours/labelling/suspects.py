"""Picks that their neighbours rule out. The page marks more than a conversion refuses, since a look costs little."""

import numpy as np

from scenec_plugins.contours.control.heights import Control, Pairs, Pick
from scenec_plugins.contours.control.interval import Ladder
from scenec_plugins.contours.control.survey import too_steep
from scenec_plugins.contours.drawing import Drawing
from scenec_plugins.contours.reading import Reading
from scenec_plugins.contours.surface.bands import usual_step

_FEWEST_WITNESSES = 3
_ON_THE_LINE = 3  # cells
_OFF_A_LEVEL = 0.35  # intervals. A spot height that is so near a line cannot differ from it by more.
_A_SIDE = 0.3  # of the length that faces a line, on both its sides


def suspects(reading: Reading, drawing: Drawing) -> list[Pick]:
    """Those that the lines do not bear out; or else the one that its neighbours most speak against."""
    missed = [own.pick for own, fits in zip(reading.control, reading.fits, strict=True) if own.pick and not fits]
    control = [own for own, fits in zip(reading.control, reading.fits, strict=True) if fits]
    if missed:
        return missed
    pairs = Pairs.among(control, drawing.network)
    return (
        _off_the_ladder(control, pairs)
        or _too_steep(control, pairs, reading.ladder, drawing)
        or _unlike_its_surroundings(control, reading, drawing)
    )


def _unlike_its_surroundings(control: list[Control], reading: Reading, drawing: Drawing) -> list[Pick]:
    """The latest pick on a line that is no level, or whose line faces one two levels away all along one side."""
    network = drawing.network
    if not reading.ladder or not network.is_roomy:
        return []
    across = network.across
    is_countable = drawing.is_whole.all()  # On a scan, the line between them may only be lost.
    lines = network.owners[across.pieces]
    levels = reading.ladder.levels(reading.contours.heights)[across.pieces]
    for own in reversed(control):
        if not own.pick or own.distance > _ON_THE_LINE:
            continue
        level = reading.ladder.levels(own.height)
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


def _off_the_ladder(control: list[Control], pairs: Pairs) -> list[Pick]:
    """A pick on a line, whose height lies between the even steps that all other lines keep."""
    is_on_line = np.array([own.is_on_line for own in control], bool)
    heights = np.array([own.height for own in control])
    are_next = is_on_line[pairs.members].all(axis=0) & (pairs.steps == 1) & (pairs.rises > 0)
    for number in np.flatnonzero(is_on_line)[::-1]:
        pick = control[number].pick
        rises = pairs.rises[are_next & (pairs.members != number).all(axis=0)]
        if pick and len(rises) >= _FEWEST_WITNESSES - 1:
            others = heights[is_on_line & (np.arange(len(control)) != number)]
            ladder = Ladder(float(np.median(rises)), float(others[0]))
            if ladder.holds(others).all() and not ladder.holds(pick.height):
                return [pick]
    return []


def _too_steep(control: list[Control], pairs: Pairs, ladder: Ladder | None, drawing: Drawing) -> list[Pick]:
    """A pick that lies too many levels from most of its neighbours. Of two alike, the later is blamed."""
    heights = np.unique([own.height for own in control if own.is_on_line])
    if not ladder and len(heights) <= _FEWEST_WITNESSES:
        return []
    is_clash = too_steep(control, pairs, ladder or Ladder(usual_step(heights), 0), drawing) > 0
    clashes = np.bincount(pairs.members[:, is_clash].ravel(), minlength=len(control))
    picked = [
        (count, number, own.pick) for number, (count, own) in enumerate(zip(clashes, control, strict=True)) if own.pick
    ]
    count, _, worst = max(picked, default=(0, 0, None))
    return [worst] if worst and count else []
