"""Joins contour lines across the gaps that labels, crossings and faint ink leave in them."""

import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull, KDTree

from scenec.arrays import Floats
from scenec.contouring import LineSet
from scenec.contouring.arrays import Ints, Mask, Positions, group_means, ranks_in_runs
from scenec_plugins.contours.chains import order_chains
from scenec_plugins.contours.frame.neatline import Frame
from scenec_plugins.contours.segment.segmenter import MARK_STRIDE

# Lengths in cells
_TOUCH_DISTANCE = 3
_LONGEST_LABEL = 90
# Lengths in line spacings. Ends that are near may meet at any angle, as at the tip of a spur.
_NEAR_GAP = 0.3
_LONGEST_GAP = 1.5
# The largest angle in radians between the end of a line and the direction of its gap
_MAX_BEND = 1.1
_MAX_BEND_AT_LABEL = 2.2
_LABEL_DISCOUNT = 0.55  # The fraction of a gap's cost that a label in it removes.
_CANDIDATES = 6
_ROUNDS = 3
_TIP_POINTS = 7  # The number of points over which the direction of an end is measured.
# A line is a speck unless it has `_SPECK_POINTS` points with more than this certainty.
_MIN_CERTAINTY = 0.5
_SPECK_POINTS = 6
_MIN_FRAGMENT_LENGTH = 0.6  # A line with two loose ends is some other mark if it is shorter than this many spacings.


def join_fragments(lines: LineSet) -> LineSet:
    """Joins the line fragments whose ends touch, and removes specks and faint tips."""
    pairs, *_ = _likely_pairs(lines, np.arange(len(lines.ends)), _TOUCH_DISTANCE, _TOUCH_DISTANCE)
    lines = join_ends(lines, _mutual_best_pairs(pairs))
    certain_counts = np.bincount(lines.owners, lines.certainty > _MIN_CERTAINTY, len(lines.sizes))
    lines = lines.select(((certain_counts >= _SPECK_POINTS) & (certain_counts > 0.3 * lines.sizes))[lines.owners])
    return lines.select(_excludes_faint_tips(lines))


def bridge_gaps(lines: LineSet, frame: Frame, shape: tuple[int, ...], labels: Mask) -> LineSet:
    """Closes the wider gaps in contour lines, and removes short fragments.

    `labels` is a mask of the contour labels, with one sample for every `MARK_STRIDE` cells.
    """
    spacing = lines.spacing(shape)
    longest = _LONGEST_GAP * spacing
    near = float(np.clip(_NEAR_GAP * spacing, _TOUCH_DISTANCE, 4 * _TOUCH_DISTANCE))
    is_inward = frame.depths(lines.points[lines.ends] + 3 * _TOUCH_DISTANCE * _outward(lines)) > 1
    loose = np.flatnonzero(is_loose(lines, frame) | is_inward)
    pairs, gaps, bends, costs = _likely_pairs(lines, loose, near, max(longest, _LONGEST_LABEL))
    bridges = _bridges(lines.points[lines.ends][pairs], _outward(lines)[pairs], None)
    rows, columns = bridges.cells(shape)
    is_label = ndimage.maximum_filter(labels, 5)[rows // MARK_STRIDE, columns // MARK_STRIDE]
    in_label = group_means(bridges.owners, is_label, len(pairs))
    is_aimed = (bends < _MAX_BEND) | (in_label > 0.4)
    is_short = gaps * (1 - 0.9 * in_label) < longest
    is_good = (gaps <= near) | (is_aimed & is_short & ~_crosses(bridges, lines, shape))
    # Neighbouring lines that stop side by side at the limit of a survey are not one line that turns back.
    is_good &= ~(is_at_outline(lines, spacing)[pairs].all(axis=1) & (gaps > _TOUCH_DISTANCE) & (bends > _MAX_BEND))
    # A label explains its gap, so a bridge through a label is preferred to a shorter bridge across blank paper.
    order = np.argsort(costs * (1 - _LABEL_DISCOUNT * in_label), kind="stable")
    lines = join_ends(lines, _mutual_best_pairs(pairs[order[is_good[order]]]))

    is_fragment = np.zeros(len(lines.sizes), bool)
    is_fragment[~lines.is_ring] = is_loose(lines, frame).reshape(-1, 2).all(axis=1)
    is_fragment &= lines.sizes < _MIN_FRAGMENT_LENGTH * spacing
    return lines.select(~(is_fragment | (lines.sizes < _TOUCH_DISTANCE))[lines.owners])


def is_loose(lines: LineSet, frame: Frame) -> Mask:
    """Tests which of `lines.ends` stop before they reach the map's frame."""
    return frame.depths(lines.points[lines.ends]) > 2 * _TOUCH_DISTANCE


def is_at_outline(lines: LineSet, spacing: float) -> Mask:
    """Tests which of `lines.ends` point out of the lines' convex hull from nearby, as at the limit of a survey."""
    ends = lines.points[lines.ends]
    points = np.vstack([lines.points[:: 1 + len(lines.points) // 5000], ends])
    if len(points) < 4:
        return np.ones(len(ends), bool)
    facets = ConvexHull(points, qhull_options="QJ").equations
    beyond = ends + spacing * _outward(lines)
    return np.asarray((beyond @ facets[:, :2].T + facets[:, 2]).max(axis=1, initial=-np.inf) > spacing / 4)


def join_ends(lines: LineSet, pairs: Ints, certainty: float | None = None) -> LineSet:
    """Joins pairs of contour line ends with curves. `pairs` contains indices into `lines.ends`.

    Unless `certainty` is given, a longer curve is recorded as less certain to be part of the contour.
    """
    ends = lines.ends
    bridges = _bridges(lines.points[ends][pairs], _outward(lines)[pairs], certainty)
    every = LineSet.concatenate([lines, bridges])
    count = len(every.sizes)
    # Line n has the tips 2n and 2n + 1. A chain of tips gives the lines in order, and which way each runs.
    tips = (2 * lines.owners[ends] + np.arange(len(ends)) % 2)[pairs]
    rings = 2 * np.flatnonzero(every.is_ring)
    first = np.concatenate([tips.ravel(), rings, 2 * np.arange(count)])
    second = np.concatenate([np.arange(2 * len(lines.sizes), 2 * count), rings + 1, 2 * np.arange(count) + 1])
    order, tip_counts, is_ring = order_chains(2 * count, first, second)
    parts, is_reversed = np.divmod(order[::2], 2)
    sizes = every.sizes[parts]
    firsts = every.starts[parts] + is_reversed * (sizes - 1)
    steps = (1 - 2 * is_reversed).astype(np.int8).repeat(sizes)
    points = firsts.astype(np.int32).repeat(sizes) + steps * ranks_in_runs(sizes)
    totals = np.bincount(np.arange(len(is_ring)).repeat(tip_counts // 2), sizes, len(is_ring)).astype(int)
    return LineSet(every.points[points], every.certainty[points], totals, is_ring)


def _excludes_faint_tips(lines: LineSet) -> Mask:
    """Returns a mask that excludes the faint tips of lines, which often bend toward the mark that hid the line."""
    is_kept = np.ones(len(lines.points), bool)
    inward = np.resize([1, -1], len(lines.ends))
    is_uncertain = np.ones(len(inward), bool)
    for step in range(_TIP_POINTS):
        points = lines.along(step * inward, lines.ends)
        is_uncertain &= lines.certainty[points] < _MIN_CERTAINTY
        is_kept[points[is_uncertain]] = False
    return is_kept


def _outward(lines: LineSet) -> Floats:
    """Returns the unit vector that points out of each of `lines.ends`."""
    ends = lines.ends
    vectors = lines.points[ends] - lines.points[lines.along(np.resize([_TIP_POINTS, -_TIP_POINTS], len(ends)), ends)]
    return np.asarray(vectors / np.hypot(*vectors.T).clip(1e-6)[:, None], float)


def _bridges(positions: Positions, outward: Floats, certainty: float | None) -> LineSet:
    """Returns a Hermite curve across each gap. `positions` and `outward` have the shape (gaps, 2 ends, 2)."""
    gaps = np.hypot(*(positions[:, 1] - positions[:, 0]).T)
    sizes = np.rint(gaps * (1.15 + 0.15 * np.vecdot(outward[:, 0], outward[:, 1]))).astype(int).clip(2) - 1
    owners = np.arange(len(gaps)).repeat(sizes)
    t = ((ranks_in_runs(sizes) + 1) / (sizes[owners] + 1))[:, None]
    start, end = positions[owners].swapaxes(0, 1)
    leaving, arriving = (outward * gaps[:, None, None])[owners].swapaxes(0, 1)
    points = start + t * t * (3 - 2 * t) * (end - start) + t * (1 - t) * ((1 - t) * leaving + t * arriving)
    # Two lines that fade out side by side look like one that turns back.
    straightness = 0.55 - 0.35 * np.vecdot(outward[:, 0], outward[:, 1])
    certainties = (
        np.full(len(gaps), certainty) if certainty else _TOUCH_DISTANCE / gaps.clip(_TOUCH_DISTANCE) * straightness
    )
    return LineSet(points.astype(np.float32), certainties[owners].astype(np.float32), sizes, np.zeros(len(gaps), bool))


def _likely_pairs(lines: LineSet, ends: Ints, near: float, reach: float) -> tuple[Ints, Floats, Floats, Floats]:
    """Returns the pairs of contour line ends that could be joined across a gap, with the most plausible first.

    Also returns the length of each gap, the sharper of its two bends, and its cost.
    """
    positions = lines.points[lines.ends].astype(float)
    candidates = KDTree(positions[ends]).query(positions[ends], _CANDIDATES + 1, distance_upper_bound=reach)[1].ravel()
    is_found = candidates < len(ends)
    first, second = np.sort([ends.repeat(_CANDIDATES + 1)[is_found], ends[candidates[is_found]]], axis=0)
    pairs = np.column_stack(np.divmod(np.unique((first << 32 | second)[first != second]), 1 << 32))

    vectors = (positions[pairs[:, 1]] - positions[pairs[:, 0]]) @ (1, 1j)
    gaps = abs(vectors)
    bends = np.angle((_outward(lines) @ (1, 1j))[pairs] * (1, -1) * vectors.conj()[:, None])
    # An arc bends in opposite directions at its two ends. Bends in the same direction mean a jump to the next line.
    costs = (gaps + 2) * (1 + 0.1 * np.diff(bends)[:, 0] ** 2 + 1.5 * abs(bends.sum(axis=1)))
    sharper = abs(bends).max(axis=1)
    first_line, second_line = pairs.T // 2
    is_a_dash = (first_line == second_line) & (lines.sizes[~lines.is_ring][first_line] < 1.2 * gaps + _SPECK_POINTS)
    likely = np.flatnonzero(~is_a_dash & ((gaps <= near) | (sharper < _MAX_BEND_AT_LABEL)))
    likely = likely[np.argsort(costs[likely], kind="stable")]
    return pairs[likely], gaps[likely], sharper[likely], costs[likely]


def _crosses(bridges: LineSet, lines: LineSet, shape: tuple[int, ...]) -> Mask:
    """Tests whether each curve that would close a gap in a contour crosses an existing line."""
    is_inked = np.zeros(shape[:2], bool)
    rows, columns = lines.cells(shape)
    is_inked[rows, columns] = True
    is_inked[rows[lines.along(1)], columns] = True  # A bridge could otherwise pass between diagonal cells.
    ranks = ranks_in_runs(bridges.sizes)
    is_clear_of_ends = (ranks > 1) & (ranks < bridges.sizes[bridges.owners] - 2)
    return np.bincount(bridges.owners, is_inked[bridges.cells(shape)] & is_clear_of_ends, len(bridges.sizes)) > 0


def _mutual_best_pairs(pairs: Ints) -> Ints:
    """Returns the pairs of line ends that are each other's best match. `pairs` is sorted with the best first."""
    chosen = []
    for _ in range(_ROUNDS):
        ranks = np.arange(len(pairs))[:, None]
        best = np.full(pairs.max(initial=0) + 1, len(pairs))
        np.minimum.at(best, pairs, ranks)
        chosen.append(pairs[(best[pairs] == ranks).all(axis=1)])
        pairs = pairs[~np.isin(pairs, chosen[-1]).any(axis=1)]
    return np.concatenate(chosen)
