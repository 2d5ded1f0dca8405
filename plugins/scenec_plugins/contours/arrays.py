"""Names for the kinds of array that the steps pass on, and two operations on groups."""

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Singles = NDArray[np.float32]
Numbers = NDArray[np.signedinteger]
Mask = NDArray[np.bool_]


def group_means(groups: Numbers, values: NDArray[np.generic], count: int) -> NDArray[np.float64]:
    """The mean of the values in each of `count` groups, and 0 for an empty one."""
    return np.bincount(groups, values, count) / np.bincount(groups, minlength=count).clip(1)


def ranks_in_runs(lengths: Numbers) -> Numbers:
    """0, 1, 2... anew for each run."""
    starts = (np.cumsum(lengths) - lengths).astype(np.int32)
    return np.arange(lengths.sum(), dtype=np.int32) - starts.repeat(lengths)
