"""Groups things that have a front and a back, and turns those of a group the same way."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from scenec_plugins.contours.fringes.ridges import Ridges

Numbers = NDArray[np.intp]

TOUCHING = 2.3  # samples
_PARALLEL = 0.8  # a cosine


def groups(count: int, first: Numbers, second: Numbers, opposed: NDArray[np.bool_]) -> tuple[Numbers, NDArray[np.int8]]:
    """Each thing's group, and 1 or -1 for its way. Each enters the graph twice, once for each way."""
    starts = np.concatenate([first, first + count])
    ends = np.concatenate([second + count * opposed, second + count * ~opposed])
    graph = sparse.coo_array((np.ones(len(starts), bool), (starts, ends)), shape=(2 * count, 2 * count))
    forward, backward = connected_components(graph, directed=False)[1].reshape(2, -1)
    numbers = np.unique(np.minimum(forward, backward), return_inverse=True)[1]
    return numbers, np.where(forward <= backward, 1, -1).astype(np.int8)


def chains(ridges: Ridges, cell: int | None = None) -> tuple[Numbers, NDArray[np.int8]]:
    """The `groups` of points that run on from one another; cut at a grid of `cell` samples, if given."""
    first, second = KDTree(ridges.points, balanced_tree=False).query_pairs(TOUCHING, output_type="ndarray").T
    cosines = np.vecdot(ridges.normals[first], ridges.normals[second])
    is_joined = np.abs(cosines) > _PARALLEL
    if cell:
        cells = (ridges.points // cell) @ (2**16, 1)
        is_joined &= cells[first] == cells[second]
    return groups(len(ridges.points), first[is_joined], second[is_joined], cosines[is_joined] < 0)
