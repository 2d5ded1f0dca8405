"""Fills the holes in terrain."""

import numpy as np
from scipy import ndimage

from scenec.scene import HeightField, Scene
from scenec.stages import Context
from scenec.terrain import filled
from scenec_plugins.terrain.options import FillOptions


def fill_voids(scene: Scene, options: FillOptions, context: Context) -> Scene:
    """The pass. No other cell changes."""
    fields = scene.find(HeightField)
    if not fields:
        context.warn("fill-voids found no terrain")
        return scene
    count = 0
    left = 0
    for field in fields:
        heights = field.heights
        is_hole = np.isnan(heights)
        is_void = is_hole if options.edges else is_hole & ndimage.binary_fill_holes(~is_hole)
        field.heights = np.where(is_void, filled(heights), heights) if is_void.any() else heights
        count += int(np.count_nonzero(is_void))
        left += int(np.count_nonzero(is_hole & ~is_void))
    more = f"; {left:,} that reach the edge are left, unless you give `edges: true`" if left else ""
    context.report(f"fill-voids: {count:,} cells filled{more}")
    return scene
