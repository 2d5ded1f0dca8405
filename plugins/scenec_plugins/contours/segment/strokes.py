"""Fills gaps in the segmenter's output where the strokes in the image are unambiguous.

The segmenter is unreliable at tight bends and small rings, which resemble lettering, and between fills of similar
colours. However, a stroke with no junction is a single object, so if most of it is a contour then all of it is.
"""

import numpy as np
from scipy import ndimage
from scipy.special import expit

from scenec.arrays import Floats
from scenec.contouring.arrays import Bytes, Mask, Singles, group_means
from scenec_plugins.contours.segment.ridges import OVERSAMPLING, skeleton_lines

_MAX_WIDTH = 7  # The greatest width of a stroke, in cells.
# The smallest colour differences, out of 255, between a line and its background and between adjacent fills
_MIN_LINE_CONTRAST = 15
_MIN_FILL_CONTRAST = 5
_EDGE_FRACTION = 0.45  # The contrast at the edge of a line, as a fraction of its peak contrast.
# The mean probability above which a stroke is a contour: in general, for an open border between fills, and for a
# closed line of ink
_STROKE_THRESHOLD = 0.5
_BORDER_THRESHOLD = 0.12
_RING_THRESHOLD = 0.05
_FILL_THRESHOLD = 0.55  # Points with a lower probability than this are filled in.
_MIN_LENGTH = 8  # The length of the shortest stroke that is completed, in cells.
_RULED_FRACTION = 0.85  # A stroke with this fraction along rows or columns belongs to a frame or a colour bar.
_LABEL_FRACTION = 0.2  # A stroke with this fraction inside a label is lettering.
_FILLED_LOG_ODDS = 2  # The log odds that are given to the points that are filled in.
_NEIGHBOURS = ((1, 1), (0, 1), (1, 0), (2, 1), (1, 2))
_MIN_LABEL_LENGTH = 10  # The least length of a label, in samples of the marks. A ring mistaken for a zero is shorter.


def complete_strokes(log_odds: Singles, cells: Bytes, is_number: Mask) -> None:
    """Raises `log_odds` in place along the parts of contours that the segmenter missed.

    `is_number` is a mask of the labels, at the resolution of the segmenter's marks.
    """
    corners = [
        log_odds[down::OVERSAMPLING, across::OVERSAMPLING] for down, across in np.ndindex(OVERSAMPLING, OVERSAMPLING)
    ]
    peaks = np.maximum.reduce(corners)
    ink = _ink(cells, peaks >= min(0, peaks.max() - 0.5))
    strokes = skeleton_lines(_borders(cells) if ink is None else ink)
    rows, columns = strokes.cells(cells.shape)
    padded = np.pad(peaks, 1, "edge")
    probabilities = expit(np.maximum.reduce([padded[rows + down, columns + across] for down, across in _NEIGHBOURS]))
    in_label = _long_blobs(is_number)[rows * len(is_number) // len(cells), columns * len(is_number) // len(cells)]

    def means(values: Singles | Mask) -> Floats:
        return group_means(strokes.owners, values, len(strokes.sizes))

    thresholds = np.where(
        strokes.is_ring,
        *((_STROKE_THRESHOLD, _BORDER_THRESHOLD) if ink is None else (_RING_THRESHOLD, _STROKE_THRESHOLD)),
    )
    is_contour = (means(probabilities) > thresholds) & (means(abs(strokes.normals).max(axis=1) == 1) < _RULED_FRACTION)
    if ink is not None:  # A stroke from edge to edge is a contour, since a grid line or road would cross something.
        ends = strokes.points[strokes.ends]
        is_at_edge = np.minimum(ends, np.subtract(cells.shape[:2], 1) - ends).min(axis=1) < _MAX_WIDTH / 2
        is_contour[~strokes.is_ring] |= is_at_edge.reshape(-1, 2).all(axis=1)
    is_contour &= (strokes.sizes >= _MIN_LENGTH) & (means(in_label) < _LABEL_FRACTION)
    is_missed = is_contour[strokes.owners] & (probabilities < _FILL_THRESHOLD) & ~in_label
    is_missed |= is_missed[strokes.along(1)] | is_missed[strokes.along(-1)]
    for corner in corners:
        corner[rows[is_missed], columns[is_missed]] = _FILLED_LOG_ODDS


def _ink(cells: Bytes, is_sure: Mask) -> Mask | None:
    """Returns a mask of the pixels that stand out from the background about as much as the clearly detected contours.

    Returns None if those lines are only borders between fills.
    """
    channel = int(np.ptp(cells[::4, ::4], axis=(0, 1)).argmax())
    shades = cells[..., channel]
    paper = np.median(shades[::4, ::4])
    shades = shades if np.median(shades[is_sure]) > paper else 255 - shades
    contrast = shades - ndimage.grey_opening(shades, _MAX_WIDTH)
    usual = np.median(contrast[is_sure])
    if usual < _MIN_LINE_CONTRAST:
        return None
    return np.asarray((contrast > 0.3 * usual) & (contrast > _EDGE_FRACTION * ndimage.maximum_filter(contrast, 3)))


def _borders(cells: Bytes) -> Mask:
    shades = cells.astype(np.int16)
    steps = [abs(np.diff(shades, axis=axis, append=shades.take([-1], axis))).sum(axis=2) for axis in (0, 1)]
    return np.asarray(np.maximum(*steps) > _MIN_FILL_CONTRAST)


def _long_blobs(mask: Mask) -> Mask:
    blobs, _ = ndimage.label(mask)
    lengths = [np.hypot(*blobs[box].shape) for box in ndimage.find_objects(blobs)]
    return np.asarray(ndimage.maximum_filter((np.array([0, *lengths]) > _MIN_LABEL_LENGTH)[blobs], 3))
