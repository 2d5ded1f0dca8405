"""Names for the kinds of array that the steps pass on, and some operations on them."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Singles = NDArray[np.float32]
Places = NDArray[np.floating]
"""Rows and columns, on the last axis."""
Numbers = NDArray[np.signedinteger]
Mask = NDArray[np.bool_]
Value = TypeVar("Value", bound=np.generic)


def at_places(picture: NDArray[Value], places: Places) -> NDArray[Value]:
    """Its samples nearest to those rows and columns."""
    nearest = np.rint(places).astype(np.int32).clip(0, np.subtract(picture.shape[:2], 1))
    return np.asarray(picture[nearest[..., 0], nearest[..., 1]])


def group_means(groups: Numbers, values: NDArray[np.generic], count: int) -> NDArray[np.float64]:
    """The mean of the values in each of `count` groups, and 0 for an empty one."""
    return np.asarray(np.bincount(groups, values, count) / np.bincount(groups, minlength=count).clip(1))


def ranks_in_runs(lengths: Numbers) -> Numbers:
    """0, 1, 2... anew for each run."""
    starts = (np.cumsum(lengths) - lengths).astype(np.int32)
    return np.arange(lengths.sum(), dtype=np.int32) - starts.repeat(lengths)


def true_runs(mask: Mask) -> Numbers:
    """Returns the start and the stop of each run of true values, as an array of shape (runs, 2)."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
