"""Gives heights to the lines of a picture: from clicks or labels, and then from each other."""

from collections import Counter
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenec.errors import InputError
from scenec.spatial.rotation import Floats
from scenec.stages import Context
from scenec_plugins.contours.agreement import check_agreement, check_spacing, misfits
from scenec_plugins.contours.drawing import Drawing, Labels, line_labels
from scenec_plugins.contours.edges import Area
from scenec_plugins.contours.edits import edited
from scenec_plugins.contours.finding import Traced
from scenec_plugins.contours.fragments import Mending
from scenec_plugins.contours.levels import contradiction, from_the_surface, inferred, interval_shown
from scenec_plugins.contours.options import ContourOptions
from scenec_plugins.contours.picks import Pick, assign, line_heights, on_lines
from scenec_plugins.contours.spots import between_levels, on_rings


class KnownLines(NamedTuple):
    drawing: Drawing
    heights: Floats
    area: Area
    """The part of the picture that is map."""
    spots: Sequence[Pick] = ()


def known_lines(
    found: Traced, picks: list[Pick], options: ContourOptions, path: Path, context: Context, *, is_rough: bool = False
) -> KnownLines:
    """`is_rough` leaves out the slow steps, for a preview."""
    strength, area, printed, mending = found.strength, found.area, found.is_printed, found.mending
    is_by_hand = bool(picks)
    picks, spots = _without_spots(picks or _labels(mending, options.interval), found, options)
    if options.interval and not is_by_hand:
        wrong = misfits(picks, found.lines, options.interval)
        picks = [pick for pick in picks if pick not in wrong]
    elif options.interval and printed:
        used = on_lines(picks, found.lines, options.search_radius)[0].values()
        check_spacing(list(used), found.lines, options.interval, path, context)
    drawing, likely = _best_drawing(found, picks, options, is_by_hand=is_by_hand, is_rough=is_rough)
    lines, ticked = drawing.lines, frozenset(int(drawing.lines[pixel]) for pixel in found.hollows)
    chosen = _clicked(drawing, picks, printed, options, path, context) if is_by_hand else _voted(picks, lines)
    heights = line_heights(chosen, lines)
    if np.isnan(heights[1:]).any() and (interval := options.interval or interval_shown(drawing, heights)):
        settled, overruled = inferred(drawing, strength, heights, interval, ticked, is_by_hand=is_by_hand)
        if overruled and not is_by_hand and len(overruled) < len(chosen):  # Misread labels are outvoted.
            heights[overruled] = np.nan
            settled, overruled = inferred(drawing, strength, heights, interval, ticked, is_by_hand=False)
        if overruled and is_by_hand and options.interval and not (printed or (mending and mending.bridges)):
            raise contradiction(overruled, chosen, interval)
        settled = heights if overruled else settled  # A wrong bridge, or a wrong interval, may be to blame.
        heights = np.where(np.isnan(settled), likely, settled)
        if np.isnan(heights[1:]).any() and not is_rough:
            heights = from_the_surface(drawing, heights, interval)
    if np.isnan(heights[1:]).any():
        _warn_of_lines_left_out(drawing, heights, area, path, context)
        drawing = Drawing.of(strength, np.where(np.isnan(heights)[lines], 0, lines))
    return KnownLines(drawing, heights[: drawing.lines.max() + 1], area.kept(lines.shape), spots)


def _best_drawing(
    found: Traced, picks: list[Pick], options: ContourOptions, *, is_by_hand: bool, is_rough: bool
) -> tuple[Drawing, Floats]:
    """And each line's height as its fragments suggest, or NaN."""
    mending, heights = found.mending, None
    if mending and options.interval and (found.is_printed or (found.drawing.sides[1:] != 2).any()):
        chosen = on_lines(picks, mending.extended, options.search_radius)[0]
        heights = mending.heights(chosen, options.interval, is_by_hand=is_by_hand)
    if not mending or heights is None:
        return found.drawing, np.full(len(found.drawing.sides), np.nan)
    if is_rough:
        return found.drawing, mending.by_line(heights, found.lines)
    lines = edited(line_labels(mending.rebridged(heights) > 0), options.edits)
    return Drawing.of(found.strength, lines), mending.by_line(heights, lines)


def _without_spots(picks: list[Pick], found: Traced, options: ContourOptions) -> tuple[list[Pick], list[Pick]]:
    """The picks for lines, and the spot heights. On a plain drawing, an odd height on a line is a slip."""
    spots = between_levels(picks, options.interval)
    spots = [spot for spot in spots if found.area.holds(np.array([(spot.y, spot.x)]))[0]]
    spots = [spot for spot in spots if found.is_printed or not found.lines[spot.surroundings(2)].any()]
    if not spots or not options.interval:
        return picks, []
    picks = [pick for pick in picks if pick not in spots]
    clicked = on_lines(picks, found.lines, options.search_radius)[0]
    rings = on_rings(spots, found.drawing, options.interval, picks[0].height if picks else 0)
    picks += [pick for line, pick in on_lines(rings, found.lines, 2)[0].items() if line not in clicked]
    if not picks:
        raise InputError("has only spot heights as `picks`; click some lines too, or give `method: fringes`")
    return picks, spots


def _clicked(
    drawing: Drawing, picks: list[Pick], is_printed: bool, options: ContourOptions, path: Path, context: Context
) -> dict[int, Pick]:
    if not is_printed:
        chosen = assign(picks, drawing.lines, options.search_radius)
        check_agreement(drawing, chosen, line_heights(chosen, drawing.lines), options.interval)
        return chosen
    chosen, lost = on_lines(picks, drawing.lines, options.search_radius)
    if not chosen:
        advice = (
            "is `ink` the colour of its lines?" if options.ink else "if its lines are not the commonest ink, give `ink`"
        )
        raise InputError(f"none of its `picks` is on a line; {advice}")
    if lost:
        context.warn(f"{len(lost)} clicks are on no one line, and are not used: {', '.join(map(str, lost[:5]))}", path)
    return chosen


def _labels(mending: Mending | None, interval: float | None) -> list[Pick]:
    advice = "needs `picks`: clicks near some lines, with their heights"
    other = "if the picture's shades are heights, give `type: dem`"
    if not find_spec("rapidocr"):
        raise InputError(f'{advice}. To read its labels instead, pip install "scenec[ocr]"; {other}')
    from scenec_plugins.contours.labels import read_labels

    labels = read_labels(mending.letter_ink, mending.bridges) if mending else []
    if not (labels := [pick for pick in labels if not interval or _is_multiple(pick.height, interval)]):
        raise InputError(f"{advice}, since no label can be read in it; {other}")
    low, high = np.quantile([pick.height for pick in labels], (0.2, 0.8))
    reach = 3 * max(high - low, 5 * (interval or abs(high)))  # Beyond it, a digit was lost or gained.
    return [pick for pick in labels if low - reach <= pick.height <= high + reach]


def _voted(labels: list[Pick], lines: Labels) -> dict[int, Pick]:
    """For each line, the label that most of its labels agree with."""
    line_of = {pick: line for pick in labels if (line := int(lines[int(pick.y), int(pick.x)]))}
    votes = Counter((line, pick.height) for pick, line in line_of.items())
    return {line_of[pick]: pick for pick in sorted(line_of, key=lambda pick: votes[line_of[pick], pick.height])}


def _is_multiple(height: float, interval: float) -> bool:
    return abs(height / interval - round(height / interval)) < 0.01


def _warn_of_lines_left_out(drawing: Drawing, heights: Floats, area: Area, path: Path, context: Context) -> None:
    on_map = area.holds(drawing.points)
    lines, first, lengths = np.unique(drawing.point_lines[on_map], return_index=True, return_counts=True)
    if (missed := np.flatnonzero(np.isnan(heights[lines]))).size:
        longest = drawing.points[on_map][first[missed[np.argsort(-lengths[missed], kind="stable")[:5]]]]
        places = ", ".join(f"({column:.0f}, {row:.0f})" for row, column in longest)
        context.warn(
            f"{missed.size} of {lines.size} lines have no click and are in doubt, so they are left out; "
            f"a click would help most at {places}",
            path,
        )
