"""The lines that a drag of the pointer crosses."""

import numpy as np

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.lines import Lines

_OVERSHOOT = 2.5  # cells. A drag that is meant to start or end on a line may stop just short of it.
_ONE_LINE = 2.5  # cells. Two traces that lie this near are the two edges of one stroke, or its overlapping ends.


def crossed(lines: Lines, start: Floats, end: Floats) -> Floats:
    """(n, 2): where a straight stroke first meets each line, in order. A line that wavers across it counts once."""
    length = float(np.linalg.norm(end - start))
    if not length:
        return np.empty((0, 2))
    way = (end - start) / length
    along = (lines.points - start) @ way
    aside = (lines.points - start) @ (way[1], -way[0])
    following = lines.along(1)
    firsts = np.flatnonzero((aside < 0) != (aside[following] < 0))
    seconds = following[firsts]
    share = aside[firsts] / (aside[firsts] - aside[seconds])
    distances = along[firsts] + share * (along[seconds] - along[firsts])
    order = np.argsort(distances)
    order = order[(distances[order] > -_OVERSHOOT) & (distances[order] < length + _OVERSHOOT)]
    distances = distances[order]
    owners = lines.owners[firsts[order]]
    is_new = np.zeros(len(owners), bool)
    is_new[np.unique(owners, return_index=True)[1]] = True
    is_new &= np.diff(distances, prepend=-np.inf) > _ONE_LINE
    return np.asarray(start + distances[is_new, None] * way)
