"""Finds the ticks that mark a hollow: short strokes along a line, which point downhill."""

import numpy as np
from scipy import ndimage

from scenec_plugins.contours.drawing import Labels, line_labels
from scenec_plugins.contours.lettering import Mask, middles_of, neighbours_of

_SHORTEST, _LONGEST = 2, 14  # pixels clear of the line
_FEWEST, _SMALLEST = 4, 20  # ticks on a line, and its extent in pixels
_HALF_WIDTH = 2  # pixels


def without_ticks(lines: Labels) -> tuple[Labels, list[tuple[int, int]]]:
    """Also a pixel on each ring that had them."""
    middles, hollows = middles_of(lines), list[tuple[int, int]]()
    tips = np.bincount(lines[neighbours_of(middles) == 1], minlength=lines.max() + 1)
    boxes = ndimage.find_objects(lines) if (tips >= _FEWEST).any() else []
    for number in np.flatnonzero(tips >= _FEWEST).tolist():
        own = lines[box := boxes[number - 1]] == number
        if max(own.shape) >= _SMALLEST and (found := _ticks(own, middles[box] & own)):
            ticks, (row, column) = found
            lines = lines if hollows else lines.copy()
            lines[box][ticks] = 0
            hollows.append((box[0].start + row, box[1].start + column))
    return lines, hollows


def _ticks(own: Mask, middles: Mask) -> tuple[Mask, list[int]] | None:
    """Spurs on a ring that all point inward, where it has no other branch. Lettering is not so tidy."""
    neighbours = neighbours_of(middles)
    parts = line_labels(middles & (neighbours < 3))
    lengths = np.bincount(parts.ravel())
    is_spur = (np.bincount(parts[neighbours == 1], minlength=len(lengths)) > 0) & (lengths <= _LONGEST)
    ring = middles & ~is_spur[parts]
    inside, tips = (
        ndimage.binary_fill_holes(ring) & ~ring,
        np.argwhere((neighbours == 1) & (lengths >= _SHORTEST)[parts]),
    )
    if len(tips) < _FEWEST or not inside[*tips.T].all() or ndimage.label(inside)[1] != 1:
        return None
    return own & inside & (ndimage.distance_transform_edt(~ring) > _HALF_WIDTH), np.argwhere(ring)[0].tolist()
