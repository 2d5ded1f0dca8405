"""Leaves out ruled lines in the contours' own ink, such as a section's. Contours never cross, and these do."""

import numpy as np

from scenec_plugins.contours.lines import Lines

# cells: half of a run, how far it may bend, and how near a line comes to cross
_RUN = 24
_STRAIGHT = 0.3
_TOUCHING = 3
_ALIGNED = 0.98  # cosines
_ACROSS = 0.9  # cosines
_SQUARE = 0.003  # sines
_CROSSINGS = 3
_MOST_RUNS = 12


def without_rulings(lines: Lines) -> Lines:
    """The longest straight runs are tried, each with all that lies in line with it."""
    points, normals = lines.points, lines.normals
    seeds = np.arange(0, len(points), _RUN)
    before, after = (points[lines.along(step, seeds)] for step in (-_RUN, _RUN))
    is_straight = np.hypot(*(after - before).T) > 1.8 * _RUN
    for step in (-_RUN // 2, 0, _RUN // 2):
        along = points[lines.along(step, seeds)]
        is_straight &= (
            abs((((along - before) @ (1, 1j)).conj() * ((after - before) @ (1, 1j))).imag) < 2 * _RUN * _STRAIGHT
        )
    seeds = seeds[is_straight]
    seeds = seeds[np.argsort(-np.bincount(lines.owners[seeds])[lines.owners[seeds]], kind="stable")]
    is_ruled = np.zeros(len(points), bool)
    for _ in range(_MOST_RUNS):
        if not len(seeds):
            break
        run = lines.along(np.arange(-_RUN, _RUN), seeds[:1])
        for reach in (1.5, 1):  # The run's own direction is rough, so it is found again from all that is in line.
            middle = points[run].mean(axis=0)
            way, normal = np.linalg.svd(points[run] - middle, full_matrices=False)[2]
            near = np.flatnonzero(abs(points @ normal - middle @ normal) < _TOUCHING)
            is_aligned = abs(normals[near] @ normal) > _ALIGNED
            run = np.union1d(near[is_aligned & (abs((points[near] - middle) @ normal) < reach)], seeds[:1])
        seeds = np.setdiff1d(seeds, run, assume_unique=True)
        # A crossing has the ruled line on both sides of it.
        places = np.sort(points[run] @ way)
        others = points[near[abs(normals[near] @ normal) < _ACROSS]] @ way
        is_amid = (
            np.diff(np.searchsorted(places, others + np.array([[-_RUN], [0], [_RUN]])), axis=0).min(axis=0) > _RUN / 2
        )
        crossings = np.count_nonzero(np.diff(np.sort(others[is_amid]), prepend=-np.inf) > 3 * _TOUCHING)
        # Few contours run exactly along a row or a column, so one crossing is enough to give such a line away.
        if crossings >= (1 if abs(way).min() < _SQUARE else _CROSSINGS):
            is_ruled[run] = True
    return lines.only(~is_ruled)
