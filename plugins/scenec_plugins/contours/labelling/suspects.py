"""Picks that their neighbours rule out. The page marks more than a conversion refuses, since a look costs little."""

import numpy as np

from scenec_plugins.contours.control.heights import Control, Pairs, Pick
from scenec_plugins.contours.control.interval import Ladder
from scenec_plugins.contours.control.survey import too_steep
from scenec_plugins.contours.drawing import Drawing
from scenec_plugins.contours.reading import Reading
from scenec_plugins.contours.surface.bands import usual_step

_FEWEST_WITNESSES = 3


def suspects(reading: Reading, drawing: Drawing) -> list[Pick]:
    """Those that the lines do not bear out; or else the one that its neighbours most speak against."""
    missed = [own.pick for own, fits in zip(reading.control, reading.fits, strict=True) if own.pick and not fits]
    control = [own for own, fits in zip(reading.control, reading.fits, strict=True) if fits]
    return missed or _off_the_ladder(control) or _too_steep(control, reading.ladder, drawing)


def _off_the_ladder(control: list[Control]) -> list[Pick]:
    """A pick on a line, whose height lies between the even steps that all other lines keep."""
    on_lines = [own for own in control if own.is_on_line]
    for own in reversed(on_lines):
        others = np.unique([other.height for other in on_lines if other is not own])
        if own.pick and len(others) >= _FEWEST_WITNESSES and own.height not in others:
            ladder = Ladder(usual_step(others), float(others[0]))
            is_close = np.count_nonzero(np.isclose(np.diff(others), ladder.interval)) >= _FEWEST_WITNESSES - 1
            if is_close and ladder.holds(others).all() and not ladder.holds(own.height):
                return [own.pick]
    return []


def _too_steep(control: list[Control], ladder: Ladder | None, drawing: Drawing) -> list[Pick]:
    """A pick that lies too many levels from most of its neighbours. Of two alike, the later is blamed."""
    heights = np.unique([own.height for own in control if own.is_on_line])
    if not ladder and len(heights) <= _FEWEST_WITNESSES:
        return []
    pairs = Pairs.among(control, drawing.network)
    is_clash = too_steep(control, pairs, ladder or Ladder(usual_step(heights), 0), drawing) > 0
    clashes = np.bincount(pairs.members[:, is_clash].ravel(), minlength=len(control))
    picked = [
        (count, number, own.pick) for number, (count, own) in enumerate(zip(clashes, control, strict=True)) if own.pick
    ]
    count, _, worst = max(picked, default=(0, 0, None))
    return [worst] if worst and count else []
