"""Colours the bands of a drawing like a chessboard, even where its lines are broken.

Each line is one level, so the colour changes at every line. A bridge to the next line up or down would break that.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.cluster.hierarchy import DisjointSet

from scenec_plugins.contours.drawing import NEIGHBOURS, Labels, counted
from scenec_plugins.contours.lettering import Mask

_TIP = 7  # pixels round an end, within which a line has no left and right
_LEAST_BORDER = 6  # pixels


def chessboard(
    lines: Labels, covered: Mask, ends: NDArray[np.int64]
) -> tuple[NDArray[np.int8], Labels, NDArray[np.float32]]:
    """For each pixel 1 or -1, or 0 where that is not known; its nearest line; and how far that is."""
    shores, owners, distances = _shores(lines, ends)
    borders, count = _borders(shores, lines, covered), shores.max() + 1
    alike = DisjointSet(range(2 * count))  # Each shore is in it twice, once for each colour.
    for one, other, differ, length in borders[np.argsort(-borders[:, 3], kind="stable")].tolist():
        if length >= _LEAST_BORDER and not alike.connected(2 * one, 2 * other + 1 - differ):
            alike.merge(2 * one, 2 * other + differ)
            alike.merge(2 * one + 1, 2 * other + 1 - differ)
    sets = np.array([alike[number] for number in range(2 * count)]).reshape(-1, 2)
    largest = np.bincount(sets.min(axis=1)).argmax()
    return (
        ((sets == largest) @ np.array([1, -1], np.int8) * (np.arange(count) > 0)).astype(np.int8)[shores],
        owners,
        distances,
    )


def _shores(lines: Labels, ends: NDArray[np.int64]) -> tuple[Labels, Labels, NDArray[np.float32]]:
    """For each pixel its shore, the paper nearest to one side of one line, or 0 off an end; and its nearest line."""
    (is_tip := np.zeros(lines.shape, bool))[*ends.T] = True
    nearest = ndimage.distance_transform_edt(lines == 0, return_distances=False, return_indices=True)
    owners, is_off_an_end = lines[*nearest], ndimage.maximum_filter(is_tip, _TIP)[*nearest]
    rows, columns = (np.arange(length, dtype=np.int32) for length in lines.shape)
    distances = np.hypot(nearest[0] - rows[:, None], nearest[1] - columns, dtype=np.float32)
    is_between = (lines > 0) | (ndimage.maximum_filter(owners, 2) != ndimage.minimum_filter(owners, 2))
    shores = ndimage.label(~is_between & ~is_off_an_end)[0]
    ndimage.distance_transform_edt(
        is_between & ~is_off_an_end, return_distances=False, return_indices=True, indices=nearest
    )
    return shores[*nearest], owners, distances


def _borders(shores: Labels, lines: Labels, covered: Mask) -> NDArray[np.int64]:
    """Rows of two shores, whether a line parts them, and the length of their border. Cover may hide a line."""
    found = []
    for before, after in NEIGHBOURS:
        meet = (shores[before] != shores[after]) & (shores[before] > 0) & (shores[after] > 0)
        is_across = (lines[before][meet] > 0) | (lines[after][meet] > 0)
        rows = np.array([*np.sort([shores[before][meet], shores[after][meet]], axis=0), is_across])
        found.append(rows[:, is_across | ~covered[before][meet]])
    return counted(np.concatenate(found, axis=1))
