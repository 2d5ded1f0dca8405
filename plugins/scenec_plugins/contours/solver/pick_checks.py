"""Refuses picks that no ground could have, such as a mistyped height."""

from collections.abc import Sequence

import numpy as np

from scenec.errors import InputError
from scenec.spatial.rotation import Floats
from scenec_plugins.contours.control.heights import Control, Pairs, Pick
from scenec_plugins.contours.control.interval import Ladder
from scenec_plugins.contours.control.survey import ON_THE_INK, are_mostly_spots, too_steep
from scenec_plugins.contours.drawing import Drawing
from scenec_plugins.contours.pieces.network import Network
from scenec_plugins.contours.surface.bands import steps_beside, usual_step

_ONE_PLACE = 2  # cells
_INKED = 25  # a difference in shade, of 255
_MOST_UNEVEN = 10  # Charts widen their steps with depth, but a step this many times the usual is a slip.
_MANY_PAIRS = 0.4


def check_clicks(picked: Sequence[Control], ladder: Ladder | None, drawing: Drawing, radius: float) -> None:
    """Each pick on a clean drawing, alone and with those that share its line."""
    lines = drawing.network.lines
    are_levels = ladder.holds([own.height for own in picked]) if ladder else np.ones(len(picked), bool)
    are_spots = ladder and are_mostly_spots(picked, ladder)
    on_line: dict[int, Pick] = {}
    for own, is_level in zip(picked, are_levels, strict=True):
        assert own.pick
        if own.is_on_line:
            other = on_line.setdefault(int(lines.owners[own.point]), own.pick)
            if other.height != own.height:
                raise own.pick.error(
                    f"one line has two heights: {other} and {own.pick}; "
                    "if these are two lines, they touch somewhere: cut them apart in `scenec label`"
                )
        elif are_spots:
            continue
        elif is_level and _is_blank(own.place, drawing, radius):
            raise own.pick.error(
                f"no line within {radius:g} pixels of the click at {own.pick.pixel}; move it, or raise `search_radius`"
            )
        elif ladder and not is_level and own.distance < ON_THE_INK:
            raise own.pick.error(
                f"the pick {own.pick} is on a line, but the others put one every {ladder.interval:g} "
                f"from {ladder.base:g}; check their heights"
            )


def _is_blank(place: Floats, drawing: Drawing, radius: float) -> bool:
    """If not, a line may be hidden there, or too faint to have been found."""
    reach = radius / drawing.view.scale
    window = drawing.view.cells[*(slice(max(0, int(at - reach)), max(0, int(at + reach)) + 2) for at in place)]
    return bool(window.size == 0 or np.ptp(window, axis=(0, 1)).max() < _INKED)


def check_rises(picked: Sequence[Control], ladder: Ladder, drawing: Drawing) -> None:
    """Picks against the lines between them. Where lines may be lost, only a gross misfit is proof."""
    pairs = Pairs.among(picked, drawing.network)
    places = np.array([own.place for own in picked]).reshape(-1, 2)[pairs.members]
    is_one_place = np.linalg.norm(places[0] - places[1], axis=1) <= _ONE_PLACE
    for one, other in pairs.members.T[is_one_place & (pairs.rises > 1.5 * ladder.interval)]:
        raise _error([picked[other]], f"one place has two heights: {picked[one].pick} and {picked[other].pick}")
    heights = np.unique([own.height for own in picked if own.is_on_line])
    if len(heights) > 1 and np.ptp(ladder.levels(heights).round()) == 0:
        raise InputError(f"its picks on lines differ by far less than {ladder.interval:g}; check `interval`")
    excess = too_steep(picked, pairs, ladder, drawing)
    is_clash = excess > (0 if drawing.is_clean else 0.3 * pairs.steps)
    if not is_clash.any():
        return
    clashes = np.bincount(pairs.members[:, is_clash].ravel(), minlength=len(picked))
    heights = np.array([own.height for own in picked])
    worst = int(np.lexsort((abs(heights - np.median(heights)), clashes))[-1])
    if clashes[worst] < is_clash.sum() / 2 and is_clash.mean() > _MANY_PAIRS:
        raise InputError(
            f"has too few lines for its picks, with one every {ladder.interval:g}; "
            "check `interval`, which is from one thin line to the next, in the picks' unit"
        )
    others = np.delete(heights, worst)
    is_far_out = abs(heights[worst] - np.median(others)) > 2 * np.ptp(others)
    if drawing.is_clean or is_far_out:
        nearest = np.flatnonzero(is_clash & (pairs.members == worst).any(axis=0))
        partner = pairs.members[:, nearest[pairs.steps[nearest].argmin()]].sum() - worst
        raise contradiction([picked[worst], picked[partner]], ladder)


def contradiction(picked: Sequence[Control], ladder: Ladder) -> InputError:
    """Placed at the first of them."""
    return _error(picked, f"no ground with a line every {ladder.interval:g} fits {_names(picked)}; check their heights")


def check_uneven_steps(network: Network, on_lines: Sequence[Control]) -> None:
    """`on_lines` has the control of each line."""
    heights = np.array([own.height for own in on_lines])
    pairs = network.owners[network.across.pieces]
    rises = abs(heights[pairs[0]] - heights[pairs[1]])
    usual = usual_step(heights)
    if rises.max(initial=0) > _MOST_UNEVEN * usual:
        lines = pairs[:, rises.argmax()]
        why = f"far more than the usual {usual:g} apart (if that is so, give `interval`)"
    elif len(odd := np.flatnonzero(steps_beside(network, heights).prod(axis=1) > 0)):
        line = odd[abs(heights[odd] - np.median(heights)).argmax()]
        lines = np.unique(pairs[:, (pairs == line).any(axis=0)])
        why = f"the ground cannot go the same way on both sides of {heights[line]:.10g}"
    else:
        return
    named = sorted((on_lines[line] for line in lines), key=lambda own: -abs(own.height - np.median(heights)))
    raise _error(named, f"the lines of {_names(named)} are neighbours, but {why}; check their heights")


def _names(control: Sequence[Control]) -> str:
    return " and ".join(str(own.pick or f"{own.height:g}") for own in sorted(control[:4], key=lambda own: own.height))


def _error(control: Sequence[Control], message: str) -> InputError:
    return control[0].pick.error(message) if control[0].pick else InputError(message)
