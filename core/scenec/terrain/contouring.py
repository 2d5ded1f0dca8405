"""Contour lines of a height field."""

from collections.abc import Iterable

import numpy as np

from scenec.scene import HeightField, Material, Polylines
from scenec.spatial import affine

_BROWN = Material((0.35, 0.2, 0.1), emission=(0.35, 0.2, 0.1), unlit=True)


def isolines(field: HeightField, levels: Iterable[float]) -> Polylines:
    """The lines at these heights, in the field's own frame. A ring ends on its first point."""
    from contourpy import LineType, contour_generator

    generator = contour_generator(z=np.ma.masked_invalid(field.heights), line_type=LineType.Separate)
    lines = [
        np.insert(affine.apply(field.grid_to_ground, np.asarray(line)), 1, level, axis=1)
        for level in levels
        for line in generator.lines(level)
    ]
    ends = np.cumsum([len(line) for line in lines], dtype=int)
    points = np.concatenate([np.empty((0, 3)), *lines]).round(4)
    return Polylines(points, np.insert(np.arange(len(points)), ends, -1), material=_BROWN, name="contours")
