"""Makes the lakes on a land map level."""

import numpy as np
from scipy import ndimage

from scenec.spatial.rotation import Floats
from scenec_plugins.contours.arrays import Singles
from scenec_plugins.contours.linking import LinkedLines
from scenec_plugins.contours.masks import closed, opened, sampled, without_small_holes
from scenec_plugins.contours.segment.segmenter import COARSE

_NARROWEST = 3  # The radius, in samples of the water mark, below which water is a stream.
_BLUE = 8  # The least by which water is bluer than it is red, of 255.
_MOST_RELIEF = 2.5  # Water whose shore spans more intervals than this is a river, or is not water.


def level_lakes(surface: Singles, rows: Floats, columns: Floats, linked: LinkedLines, step: float) -> None:
    """Sets each lake to the height of the lower part of its shore, in place."""
    is_marked = linked.sheet.marks.water > 127
    if not is_marked.any():
        return
    colors = linked.view.cells[::COARSE, ::COARSE]
    is_blue = colors[..., 2] > colors[..., 0].clip(max=255 - _BLUE) + _BLUE
    is_water = without_small_holes(closed(is_marked & is_blue, 1), (8 * _NARROWEST) ** 2)
    is_water = sampled(opened(is_water, _NARROWEST), (rows - 0.5) / COARSE, (columns - 0.5) / COARSE)
    labels, _ = ndimage.label(is_water)
    for label, window in enumerate(ndimage.find_objects(labels), 1):
        is_lake = labels[window] == label
        shore = surface[window][is_lake & ~ndimage.binary_erosion(is_lake, border_value=0)]
        low, level, high = np.quantile(shore, (0.1, 0.3, 0.9))
        if high - low < _MOST_RELIEF * step:
            surface[window][is_lake] = level
