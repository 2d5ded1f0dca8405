"""Applies the user's corrections, which are strokes that join, cut, wipe or erase lines, or ignore numbers."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from scenec.arrays import Floats
from scenec.contouring import LineSet
from scenec.contouring.arrays import Positions
from scenec_plugins.contours.options import Edit
from scenec_plugins.contours.pieces.gaps import join_ends
from scenec_plugins.contours.sheet import Sheet
from scenec_plugins.contours.view import View

WIPE_RADIUS = 4  # cells
_STROKE_RADIUS = 2  # The radius of a stroke that cuts or erases, in cells.
_MAX_CROSSING_LENGTH = (
    3.5 * WIPE_RADIUS
)  # The greatest length of line that a wipe covers if it crosses at 35 degrees or more.
_JOIN_RADIUS = 12  # The greatest distance from each end of a join to a loose end of a line, in cells.


def apply_edits(lines: LineSet, edits: Sequence[Edit], view: View) -> LineSet:
    """Returns the traced contour lines after applying the user's join, cut, wipe and erase strokes in order."""
    for kind, run in groupby((edit for edit in edits if edit[0] != "ignore"), key=lambda edit: edit[0]):
        strokes = [view.to_cells(np.array([(y1, x1), (y2, x2)])) for _, x1, y1, x2, y2 in run]
        if kind == "wipe":  # A freehand stroke is saved as many short segments, so they are applied together.
            lines = _wiped(lines, strokes)
            continue
        for ends in strokes:
            if kind == "join":
                lines = _with_join(lines, ends)
                continue
            is_touched = _distances_to_segment(lines.points, ends) < _STROKE_RADIUS
            lines = lines.select(~(is_touched if kind == "cut" else np.isin(lines.owners, lines.owners[is_touched])))
    return lines


def without_ignored_numbers(sheet: Sheet, edits: Sequence[Edit]) -> Sheet:
    """Returns the map's detected content without the printed numbers that the user marked with an `ignore` edit.

    An edit marks the numbers whose boxes contain its first point.
    """
    starts = [np.array([y, x]) for kind, x, y, *_ in edits if kind == "ignore"]
    return replace(sheet, numbers=[number for number in sheet.numbers if not any(map(number.box.contains, starts))])


def _wiped(lines: LineSet, strokes: list[Floats]) -> LineSet:
    """Removes the parts of contour lines that the user's eraser strokes run along.

    A line that a stroke only crosses or ends at is kept.
    """
    is_covered = np.zeros(len(lines.points), bool)
    for ends in strokes:
        is_covered |= _distances_to_segment(lines.points, ends) < WIPE_RADIUS
    covered = np.flatnonzero(is_covered)
    reach = int(_MAX_CROSSING_LENGTH)
    # A covered stretch is only a crossing if there are uncovered points shortly before it and shortly after it.
    steps_to_uncovered = []
    for sign in (-1, 1):
        is_uncovered = np.array([~is_covered[lines.along(sign * step, covered)] for step in range(1, reach + 1)])
        steps_to_uncovered.append(np.where(is_uncovered.any(axis=0), is_uncovered.argmax(axis=0) + 1, reach + 1))
    is_covered[covered[sum(steps_to_uncovered) <= reach + 1]] = False
    return lines.select(~is_covered)


def _distances_to_segment(points: Positions, ends: Floats) -> Floats:
    direction = ends[1] - ends[0]
    fractions = ((points - ends[0]) @ direction / max(direction @ direction, 1e-9)).clip(0, 1)
    return np.asarray(np.hypot(*(points - ends[0] - fractions[:, None] * direction).T))


def _with_join(lines: LineSet, ends: Floats) -> LineSet:
    """Joins the two loose contour ends that are nearest to the ends of a stroke that the user drew.

    If the stroke does not connect two loose ends, the gap is assumed to be closed already and nothing changes.
    """
    distances = np.linalg.norm(lines.points[lines.ends][:, None] - ends, axis=2)
    if not len(distances) or distances.min(axis=0).max() > _JOIN_RADIUS:
        return lines
    pair = distances.argmin(axis=0)
    return lines if pair[0] == pair[1] else join_ends(lines, pair[None], certainty=1)
