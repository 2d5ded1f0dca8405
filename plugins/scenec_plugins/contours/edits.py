"""A user's corrections to the lines that were found."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from scenec_plugins.contours.drawing import Labels, line_labels
from scenec_plugins.contours.options import Edit


def stroke(shape: tuple[int, ...], x1: float, y1: float, x2: float, y2: float) -> tuple[Labels, Labels]:
    """The rows and columns along it, in order."""
    ends, last = np.array([(y1, x1), (y2, x2)]), np.subtract(shape, 1)
    if (ends < 0).all(axis=0).any() or (ends > last).all(axis=0).any():
        return np.empty(0, np.int32), np.empty(0, np.int32)
    start, end = ends.clip(0, last)
    rows, columns = np.linspace(start, end, 2 * int(np.abs(end - start).max()) + 2).round().astype(np.int32).T
    return rows, columns


def crossings(lines: Labels, x1: float, y1: float, x2: float, y2: float) -> list[tuple[int, int]]:
    """The x and y at which a stroke crosses lines, in order."""
    rows, columns = stroke(lines.shape, x1, y1, x2, y2)
    met = np.maximum(lines[rows, columns], lines[rows, np.append(columns[1:], columns[-1:])])  # It slips through none.
    firsts = np.flatnonzero((met > 0) & (np.diff(met, prepend=0) != 0))
    return list(zip(columns[firsts].tolist(), rows[firsts].tolist(), strict=True))


def edited(lines: Labels, edits: Sequence[Edit]) -> Labels:
    for kind, x1, y1, x2, y2 in edits:
        (along := np.zeros(lines.shape, bool))[stroke(lines.shape, x1, y1, x2, y2)] = True
        near = ndimage.maximum_filter(along, 3)
        removed = {"join": False, "cut": near, "erase": np.isin(lines, lines[near])}[kind]
        lines = line_labels(((lines > 0) | (near & (kind == "join"))) & np.logical_not(removed))
    return lines
