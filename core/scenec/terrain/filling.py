"""Fills the holes in a grid of heights by interpolation."""

import numpy as np

from scenec.scene import Heights

_DIRECT_FILL_CELLS = 6  # Cells within this distance of known ground are interpolated from that ground alone.
_REDUCTION = 2
_COARSE_SMOOTHING = 30  # iterations; with fewer, a wide hole in a slope sags


def filled(heights: Heights, smoothing: int = 6) -> Heights:
    """Returns the heights with each NaN interpolated from the surrounding ground, in `smoothing` smoothing iterations.

    GDAL's time per cell grows with the width of the hole, so the interior of a wide hole is taken from a coarser grid.
    """
    from rasterio.fill import fillnodata
    from scipy import ndimage

    is_known = ~np.isnan(heights)
    if is_known.all() or not is_known.any():
        return heights
    values = np.nan_to_num(heights)
    is_interior = ~ndimage.maximum_filter(is_known, 2 * _DIRECT_FILL_CELLS + 1)
    if is_interior.any():
        positions = (np.array(np.nonzero(is_interior), np.float32) + 0.5) / _REDUCTION - 0.5
        coarse = filled(_block_means(values, is_known), _COARSE_SMOOTHING)
        values[is_interior] = ndimage.map_coordinates(coarse, positions, order=1, mode="nearest")
    return np.asarray(fillnodata(values, (is_known | is_interior).view(np.uint8), 3 * _DIRECT_FILL_CELLS, smoothing))


def _block_means(values: Heights, is_known: np.ndarray) -> Heights:
    """Downsamples a grid to the mean of the known cells in each square block, or NaN for a block that has none.

    `values` must be 0 in the cells that are not known.
    """

    def sums(cells: np.ndarray) -> np.ndarray:
        for axis, length in enumerate(values.shape):
            cells = np.add.reduceat(cells, np.arange(0, length, _REDUCTION), axis, np.float32)
        return cells

    counts = sums(is_known)
    return np.asarray(sums(values) / np.where(counts > 0, counts, np.nan))
