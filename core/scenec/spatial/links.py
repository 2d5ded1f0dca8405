"""Things that are linked in pairs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components


def graph_of(count: int, first: NDArray[Any], second: NDArray[Any]) -> csr_array:
    """Of `count` things, with a link from each of `first` to that of `second`."""
    return csr_array((np.ones(len(first)), (first, second)), shape=(count, count))


def components(count: int, first: NDArray[Any], second: NDArray[Any]) -> NDArray[np.intp]:
    """The group of each of `count` things, where those pairs are linked."""
    return np.asarray(connected_components(graph_of(count, first, second), directed=False)[1])
