"""Makes the segmenter's answer whole, where the picture's own strokes leave no doubt.

It wavers at tight bends and small rings, which look like lettering, and between fills of nearly one colour. But a
stroke that runs on with no fork is one thing from end to end: a contour throughout, if it mostly is.
"""

import numpy as np
from scipy import ndimage
from scipy.special import expit

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.arrays import Bytes, Mask, Singles, group_means
from scenec_plugins.contours.segment.ridges import FINE, middles_of

_WIDEST = 7  # cells
# differences in shade, of 255: of a line from its paper, and of a fill from the next
_INKED = 15
_CHANGED = 5
_EDGE_OF_A_LINE = 0.45  # of its peak
# the mean probability that makes each a contour
_STROKE = 0.5
_BORDER = 0.12
_RING = 0.05
_SURE = 0.55  # a probability
_SHORTEST = 8  # cells
_RULED = 0.85  # of a stroke that runs along a row or column, as frames and colour bars do
_IN_A_LABEL = 0.2  # of a stroke
_CERTAIN = 2  # log odds
_AROUND = ((1, 1), (0, 1), (1, 0), (2, 1), (1, 2))
_LONG_NUMBER = 10  # samples of the marks. A ring that is taken for a nought makes a shorter one.


def complete_strokes(log_odds: Singles, cells: Bytes, is_number: Mask) -> None:
    """Raises `log_odds` in place. `is_number` is at the marks' resolution."""
    corners = [log_odds[down::FINE, across::FINE] for down, across in np.ndindex(FINE, FINE)]
    peaks = np.maximum.reduce(corners)
    ink = _ink(cells, peaks >= min(0, peaks.max() - 0.5))
    strokes = middles_of(_borders(cells) if ink is None else ink)
    rows, columns = strokes.cells(cells.shape)
    padded = np.pad(peaks, 1, "edge")
    chances = expit(np.maximum.reduce([padded[rows + down, columns + across] for down, across in _AROUND]))
    in_label = _long_blobs(is_number)[rows * len(is_number) // len(cells), columns * len(is_number) // len(cells)]

    def means(values: Singles | Mask) -> Floats:
        return group_means(strokes.owners, values, len(strokes.sizes))

    least = np.where(strokes.is_ring, *((_STROKE, _BORDER) if ink is None else (_RING, _STROKE)))
    is_contour = (means(chances) > least) & (means(abs(strokes.normals).max(axis=1) == 1) < _RULED)
    if ink is not None:  # One that runs from edge to edge is no grid line or road, or it would cross something.
        ends = strokes.points[strokes.ends]
        is_at_edge = np.minimum(ends, np.subtract(cells.shape[:2], 1) - ends).min(axis=1) < _WIDEST / 2
        is_contour[~strokes.is_ring] |= is_at_edge.reshape(-1, 2).all(axis=1)
    is_contour &= (strokes.sizes >= _SHORTEST) & (means(in_label) < _IN_A_LABEL)
    is_missed = is_contour[strokes.owners] & (chances < _SURE) & ~in_label
    is_missed |= is_missed[strokes.along(1)] | is_missed[strokes.along(-1)]
    for corner in corners:
        corner[rows[is_missed], columns[is_missed]] = _CERTAIN


def _ink(cells: Bytes, is_sure: Mask) -> Mask | None:
    """What stands out from the paper as the sure lines do. None if those are only borders between fills."""
    channel = int(np.ptp(cells[::4, ::4], axis=(0, 1)).argmax())
    shades = cells[..., channel]
    paper = np.median(shades[::4, ::4])
    shades = shades if np.median(shades[is_sure]) > paper else 255 - shades
    contrast = shades - ndimage.grey_opening(shades, _WIDEST)
    usual = np.median(contrast[is_sure])
    if usual < _INKED:
        return None
    return np.asarray((contrast > 0.3 * usual) & (contrast > _EDGE_OF_A_LINE * ndimage.maximum_filter(contrast, 3)))


def _borders(cells: Bytes) -> Mask:
    shades = cells.astype(np.int16)
    steps = [abs(np.diff(shades, axis=axis, append=shades.take([-1], axis))).sum(axis=2) for axis in (0, 1)]
    return np.asarray(np.maximum(*steps) > _CHANGED)


def _long_blobs(mask: Mask) -> Mask:
    blobs, _ = ndimage.label(mask)
    lengths = [np.hypot(*blobs[box].shape) for box in ndimage.find_objects(blobs)]
    return np.asarray(ndimage.maximum_filter((np.array([0, *lengths]) > _LONG_NUMBER)[blobs], 3))
