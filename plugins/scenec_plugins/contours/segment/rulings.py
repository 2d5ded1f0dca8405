"""Removes straight lines that have the same colour as the contours, such as the line of a cross-section.

They are recognised by crossing other lines, which contours never do.
"""

import numpy as np

from scenec.contouring import LineSet

# Distances in cells: half the length of a straight run, its greatest deviation, and how near a crossing line must come
_RUN = 24
_MAX_DEVIATION = 0.3
_TOUCH_DISTANCE = 3
_PARALLEL_COSINE = 0.98  # The cosine above which a line is parallel to a run.
_CROSSING_COSINE = 0.9  # The cosine below which a line crosses a run.
_AXIS_SINE = 0.003  # The sine below which a run is parallel to a row or a column.
_MIN_CROSSINGS = 3  # The number of crossings that identifies a ruled line.
_MAX_RUNS = 12


def without_rulings(lines: LineSet) -> LineSet:
    """Returns the traced lines without the straight lines that cross contours, such as the line of a cross-section.

    The longest straight runs are tested, each together with all the points that are collinear with it.
    """
    points, normals = lines.points, lines.normals
    seeds = np.arange(0, len(points), _RUN)
    before, after = (points[lines.along(step, seeds)] for step in (-_RUN, _RUN))
    is_straight = np.hypot(*(after - before).T) > 1.8 * _RUN
    for step in (-_RUN // 2, 0, _RUN // 2):
        along = points[lines.along(step, seeds)]
        cross_products = (((along - before) @ (1, 1j)).conj() * ((after - before) @ (1, 1j))).imag
        is_straight &= abs(cross_products) < 2 * _RUN * _MAX_DEVIATION
    seeds = seeds[is_straight]
    seeds = seeds[np.argsort(-np.bincount(lines.owners[seeds])[lines.owners[seeds]], kind="stable")]
    is_ruled = np.zeros(len(points), bool)
    for _ in range(_MAX_RUNS):
        if not len(seeds):
            break
        run = lines.along(np.arange(-_RUN, _RUN), seeds[:1])
        for reach in (1.5, 1):  # The run's direction is imprecise, so it is fitted again to all the collinear points.
            middle = points[run].mean(axis=0)
            direction, normal = np.linalg.svd(points[run] - middle, full_matrices=False)[2]
            near = np.flatnonzero(abs(points @ normal - middle @ normal) < _TOUCH_DISTANCE)
            is_aligned = abs(normals[near] @ normal) > _PARALLEL_COSINE
            run = np.union1d(near[is_aligned & (abs((points[near] - middle) @ normal) < reach)], seeds[:1])
        seeds = np.setdiff1d(seeds, run, assume_unique=True)
        # A crossing counts only if the ruled line continues on both sides of it.
        positions = np.sort(points[run] @ direction)
        others = points[near[abs(normals[near] @ normal) < _CROSSING_COSINE]] @ direction
        bounds = np.searchsorted(positions, others + np.array([[-_RUN], [0], [_RUN]]))
        is_interior = np.diff(bounds, axis=0).min(axis=0) > _RUN / 2
        crossings = np.count_nonzero(np.diff(np.sort(others[is_interior]), prepend=-np.inf) > 3 * _TOUCH_DISTANCE)
        # Few contours run exactly along a row or a column, so one crossing is enough to identify such a line.
        if crossings >= (1 if abs(direction).min() < _AXIS_SINE else _MIN_CROSSINGS):
            is_ruled[run] = True
    return lines.select(~is_ruled)
