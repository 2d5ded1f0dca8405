"""A user's corrections: strokes that join, cut or erase the lines that were found."""

from collections.abc import Sequence

import numpy as np

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.arrays import Places
from scenec_plugins.contours.frame.view import View
from scenec_plugins.contours.options import Edit
from scenec_plugins.contours.pieces.gaps import joined
from scenec_plugins.contours.pieces.lines import Lines

_STROKE = 2  # cells
_NEAR_AN_END = 12  # cells


def edited(lines: Lines, edits: Sequence[Edit], view: View) -> Lines:
    """With each edit made in turn."""
    for kind, x1, y1, x2, y2 in edits:
        ends = view.to_cells(np.array([(y1, x1), (y2, x2)]))
        if kind == "join":
            lines = _with_join(lines, ends)
            continue
        is_touched = _distances(lines.points, ends) < _STROKE
        lines = lines.only(~(is_touched if kind == "cut" else np.isin(lines.owners, lines.owners[is_touched])))
    return lines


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
