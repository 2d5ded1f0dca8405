"""A user's corrections: strokes that join, cut, wipe or erase the lines that were found."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.arrays import Places
from scenec_plugins.contours.lines import Lines
from scenec_plugins.contours.options import Edit
from scenec_plugins.contours.pieces.gaps import joined
from scenec_plugins.contours.view import View

WIPE_RADIUS = 4  # cells
_STROKE = 2  # cells
_CROSSING = 3.5 * WIPE_RADIUS  # The most of a line that a wipe covers, where it crosses it at 35 degrees or more
_NEAR_AN_END = 12  # cells


def edited(lines: Lines, edits: Sequence[Edit], view: View) -> Lines:
    """With each edit made in turn."""
    for kind, run in groupby(edits, key=lambda edit: edit[0]):
        strokes = [view.to_cells(np.array([(y1, x1), (y2, x2)])) for _, x1, y1, x2, y2 in run]
        if kind == "wipe":  # A stroke of the hand is many short ones.
            lines = _wiped(lines, strokes)
            continue
        for ends in strokes:
            if kind == "join":
                lines = _with_join(lines, ends)
                continue
            is_touched = _distances(lines.points, ends) < _STROKE
            lines = lines.only(~(is_touched if kind == "cut" else np.isin(lines.owners, lines.owners[is_touched])))
    return lines


def _wiped(lines: Lines, strokes: list[Floats]) -> Lines:
    """A line that the strokes only cross, or end at, stays whole."""
    is_covered = np.zeros(len(lines.points), bool)
    for ends in strokes:
        is_covered |= _distances(lines.points, ends) < WIPE_RADIUS
    covered = np.flatnonzero(is_covered)
    reach = int(_CROSSING)
    # A point is in a short stretch if the line is bare at some step before it and at some step after.
    steps_to_bare = []
    for way in (-1, 1):
        is_bare = np.array([~is_covered[lines.along(way * step, covered)] for step in range(1, reach + 1)])
        steps_to_bare.append(np.where(is_bare.any(axis=0), is_bare.argmax(axis=0) + 1, reach + 1))
    is_covered[covered[sum(steps_to_bare) <= reach + 1]] = False
    return lines.only(~is_covered)


def _distances(points: Places, ends: Floats) -> Floats:
    way = ends[1] - ends[0]
    shares = ((points - ends[0]) @ way / max(way @ way, 1e-9)).clip(0, 1)
    return np.asarray(np.hypot(*(points - ends[0] - shares[:, None] * way).T))


def _with_join(lines: Lines, ends: Floats) -> Lines:
    """A stroke that is not from one loose end to another changes nothing: that gap is closed already."""
    distances = np.linalg.norm(lines.points[lines.ends][:, None] - ends, axis=2)
    if not len(distances) or distances.min(axis=0).max() > _NEAR_AN_END:
        return lines
    pair = distances.argmin(axis=0)
    return lines if pair[0] == pair[1] else joined(lines, pair[None], certainty=1)
