"""Selects the pixels of a map image that become the samples of the terrain."""

import math
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats
from scenec.contouring.arrays import Positions
from scenec.errors import InputError
from scenec_plugins.contours.view import View

_MIN_MARGIN = 4.1  # A margin of fewer cells than this is not cropped, so that the terrain keeps the image's size.


class SampleGrid(NamedTuple):
    """Lists the rows and the columns of a map image at which the terrain is sampled."""

    rows: range
    columns: range

    @classmethod
    def around(cls, corners: Positions, view: View, step: tuple[int, int]) -> "SampleGrid":
        """Returns the grid of terrain samples that covers the bounding box of `corners`.

        `corners` are in the pixels (cells) of the downscaled image `view`. `step` is the number of pixels of the full
        image between samples, as (across, down).
        """
        pixels = view.to_pixels(corners)
        first, last = pixels.min(axis=0), pixels.max(axis=0)
        min_margin = _MIN_MARGIN * view.scale
        first = np.where(first < view.corner + min_margin, view.corner, first)
        last = np.where(last > view.corner + view.extent - min_margin, view.corner + view.extent, last)
        rows, columns = (
            range(math.ceil(start / stride) * stride, math.floor(end) + 1, stride)
            for start, end, stride in zip(first, last, step[::-1], strict=True)
        )
        if min(len(rows), len(columns)) < 2:
            raise InputError(f"the map is too small for a `grid_step` of {step[0]} by {step[1]}")
        return cls(rows, columns)

    def in_cells(self, view: View) -> tuple[Floats, Floats]:
        """Returns the rows and the columns of the terrain's samples, in the pixels of the downscaled image `view`."""
        rows, columns = (
            (np.array(axis) - start) / view.scale - 0.5 for axis, start in zip(self, view.corner, strict=True)
        )
        return rows, columns
