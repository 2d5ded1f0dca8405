"""A file's grid of numbers, before it is read."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from scenec.scene import Place

Values = NDArray[np.floating]

_ROWS_SAMPLED = 200

FURTHEST = 1e15
"""No map has coordinates this large."""

MOST_STRAY = 0.25
"""How far, in cells, a listed coordinate may lie off its grid. They are often kept to few digits."""


@dataclass(frozen=True, eq=False)
class Grid:
    """One file's values, and what it says of them."""

    path: Path
    shape: tuple[int, int]
    place: Place | None
    read: Callable[[range, range], Values]
    """A new array of these rows and columns, with NaN for empty cells."""
    scale: float = 1.0
    offset: float = 0.0
    unit: str | None = None
    """The unit of heights, as the file words it."""
    holds_depths: bool = False
    """Whether the file declares that its values grow downward."""
    label: str = ""
    """What the file calls its values."""
    white: int | None = None
    """The value of white, if the grid can be a grey picture."""

    @classmethod
    def of(cls, path: Path, values: Values, place: Place) -> "Grid":
        """One whose values are all in memory."""

        def read(rows: range, columns: range) -> Values:
            return values[as_slice(rows), as_slice(columns)].copy()

        return cls(path, (values.shape[0], values.shape[1]), place, read)

    def sample_rows(self) -> Values:
        """Some whole rows, evenly spread."""
        return self.read(range(0, self.shape[0], max(1, self.shape[0] // _ROWS_SAMPLED)), range(self.shape[1]))

    def flipped(self, axis: int) -> "Grid":
        """The same ground, with its rows (axis 0) or its columns (axis 1) in the other order."""
        last = self.shape[axis] - 1

        def read(*wanted: range) -> Values:
            stored = list(wanted)
            stored[axis] = range(last - wanted[axis][-1], last - wanted[axis][0] + 1, wanted[axis].step)
            return np.flip(self.read(*stored), axis)

        place = self.place and (self.place.sampled(last, 0, -1, 1) if axis else self.place.sampled(0, last, 1, -1))
        return replace(self, place=place, read=read)


def as_slice(indices: range) -> slice:
    """The same indices, for NumPy."""
    return slice(indices.start, indices.stop, indices.step)
