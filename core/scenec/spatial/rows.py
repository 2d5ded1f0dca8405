"""Finds what repeats among a table's rows, and within them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def distinct_rows(tables: Sequence[NDArray[Any]]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Of tables side by side: the number of each first row of its kind, rising; and for each row, which kind it is."""
    columns = [column for table in tables for column in _as_words(table)]
    keys = np.zeros(len(tables[0]), np.uint64)
    for column in columns:  # Sorting one number for each row is ten times as quick as sorting rows.
        keys ^= column
        keys *= _MIXER
        keys ^= keys >> np.uint64(29)
    _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
    twins = firsts[kinds]
    if len(firsts) < len(keys):
        for column in columns:  # Two rows may have one key by chance.
            strangers = np.flatnonzero(column != column[twins])
            twins[strangers] = strangers
    is_first = twins == np.arange(len(twins))
    return np.flatnonzero(is_first), (is_first.cumsum() - 1)[twins]


def have_three_corners(triangles: NDArray[Any]) -> NDArray[np.bool_]:
    """For each of these (n, 3) indices, whether it names no point twice."""
    first, second, third = triangles.T
    return np.asarray((first != second) & (second != third) & (third != first))


def _as_words(table: NDArray[Any]) -> NDArray[np.unsignedinteger]:
    """(columns, rows) of the same bits, with -0 as 0."""
    columns = np.ascontiguousarray(table.reshape(len(table), -1).T)
    return (columns + 0 if table.dtype.kind == "f" else columns).view(f"u{table.itemsize}")
