"""Finds the bold index lines, which remain visible where the thin lines between them are lost."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from scenec.arrays import Floats
from scenec.contouring import LineNetwork, Links, facing_links, nearest_points
from scenec.contouring.arrays import Bytes, Mask, group_means

_MIN_SKIP_WIDTH = 1.8  # The distance in line spacings between two bold lines that leaves room for a thin one.
_WIDE_SPACING = 10  # The mean distance between lines, in cells, above which there is blank paper beside each.
_BOLD_THRESHOLD = 85  # The segmenter's output above which a line is bold, from 0 to 255.
_BOLD_DARKNESS_RATIO = 1.45  # The darkness of a bold line, relative to that of a usual line.
_MIN_DARKNESS = 15  # The least darkness of a drawn line, of 255. The borders of fills have less.
_BOLD_FRACTIONS = (0.04, 0.4)  # The least and the greatest fraction of the total line length that is bold.
_PERIOD_ODDS = np.array([0, 0, 0, 0, 1, 5, 0, 0, 0, 0, 1])  # If one line in five is missing, four are counted.
_MIN_AGREEMENT = 0.4  # The fraction of the gaps between bold lines that must give the same period.
_DOWNSAMPLING = 2  # cells


@dataclass(frozen=True)
class IndexLines:
    """Describes the bold index contours, which recur at a fixed number of intervals."""

    period: int
    """The number of intervals from one index line to the next."""
    across: Links
    is_skipped: Mask
    """Whether each link of the network joins two index lines between which the map omits the thin lines."""


def find_bold_pieces(network: LineNetwork, marks: Bytes, cells: Bytes) -> Mask:
    """Tests which contour segments are drawn in bold. `marks` is the neural network's boldness score at each point.

    No segment counts as bold if the bold fraction is implausibly small or large.
    """
    lines = network.lines

    def by_piece(values: Bytes | Floats) -> Floats:
        of_lines = group_means(lines.owners, values, len(lines.sizes))
        return (group_means(network.pieces, values, len(network.sizes)) + of_lines[network.owners]) / 2

    positions = ((lines.points + offset * lines.normals).T for offset in (-3, 3, -0.8, 0, 0.8))
    shades = np.array([ndimage.map_coordinates(cells[..., 1], at, np.float32, 1, "nearest") for at in positions])
    ink = by_piece(abs(shades[:2].mean(axis=0) - shades[2:].mean(axis=0)))
    usual = np.quantile(ink, 0.4, weights=network.sizes, method="inverted_cdf")
    # The segmenter compares a line with its neighbours. Where those are far away, the ink can be measured instead.
    is_measurable = network.spacing > _WIDE_SPACING
    is_bold = (
        (ink > _BOLD_DARKNESS_RATIO * usual) & (usual > _MIN_DARKNESS)
        if is_measurable
        else by_piece(marks) > _BOLD_THRESHOLD
    )
    return np.asarray(is_bold & (_BOLD_FRACTIONS[0] < np.average(is_bold, weights=network.sizes) < _BOLD_FRACTIONS[1]))


def find_index_lines(network: LineNetwork, is_bold: Mask) -> IndexLines | None:
    """Returns the index contours, or None unless the bold contour segments recur at a regular period."""
    points = np.flatnonzero(is_bold[network.pieces]).astype(np.int32)
    if not len(points):
        return None
    rows, columns = (at[points] // _DOWNSAMPLING for at in network.lines.cells(network.nearest.shape))
    nearest = points[nearest_points(rows, columns, network.nearest[::_DOWNSAMPLING, ::_DOWNSAMPLING].shape)]
    across = facing_links(network.lines, network.pieces, nearest, _DOWNSAMPLING)
    steps = network.steps_between(across.points)
    votes = np.bincount(steps, across.squares * across.straightness**8, len(_PERIOD_ODDS))
    period = int(np.argmax(votes[: len(_PERIOD_ODDS)] * _PERIOD_ODDS))
    if not period or votes[period - 1 : period + 1].sum() <= _MIN_AGREEMENT * votes[3:].sum():
        return None

    # Two bold lines have more steps than the period between them if a bold line was mistaken for a thin one.
    # They have far fewer, with no room for more, if a thin line was mistaken for a bold one.
    # Surveys omit the thin lines only where they would run together.
    def may_skip(widths: Floats) -> Mask:
        return np.asarray((widths > _MIN_SKIP_WIDTH * network.spacing) & (widths < period * _WIDE_SPACING))

    is_kept = (steps == period) | ((steps < period) & may_skip(across.widths))
    is_skipped = is_bold[network.across.pieces].all(axis=0) & may_skip(network.across.widths)
    return IndexLines(period, across.select(is_kept), is_skipped)
