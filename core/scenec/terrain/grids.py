"""A part of a height field, and its holes filled."""

from dataclasses import replace

import numpy as np

from scenec.scene import Attribute, Extent, HeightField, Heights
from scenec.spatial import affine

_NEAR = 6  # cells from known ground, within which a hole is filled from that ground alone
_COARSER = 2
_COARSE_SMOOTHING = 30  # rounds. With fewer, a wide hole in a slope sags.


def cropped(field: HeightField, rows: range, columns: range, period: int = 0) -> HeightField:
    """These samples of flat terrain, where they stand. Only they are read.

    A grid that goes round the world in `period` columns goes on past its sides.
    """
    step = period or field.shape[1]
    starts = range(columns.start // step * step, columns.stop, step)
    spans = [slice(max(columns.start - start, 0), min(columns.stop - start, step)) for start in starts]
    middle = (columns[0] + columns[-1]) / 2, (rows[0] + rows[-1]) / 2
    ((x, z),) = affine.apply(field.grid_to_ground, [middle]).tolist()
    left, top, right, bottom = field.edges

    def own_part(attribute: Attribute | None) -> Attribute | None:
        if attribute is None:
            return None
        fewer = int(attribute.by_face)
        shape = field.shape[0] - fewer, field.shape[1] - fewer
        table = attribute.values[: shape[0] * shape[1]].reshape(*shape, -1)
        part = table[rows.start : rows.stop - fewer, columns.start : columns.stop - fewer]
        return attribute._replace(values=part.reshape(-1, table.shape[-1]))

    shading = field.shading and field.shading._replace(
        colors=own_part(field.shading.colors),
        normals=own_part(field.shading.normals),
        texture_coordinates=own_part(field.shading.texture_coordinates),
    )
    return replace(
        field,
        grid=np.hstack([field.grid[rows.start : rows.stop, span] for span in spans], dtype=np.float32),
        place=field.place and field.place.sampled(columns.start, rows.start),
        extent=Extent(left - columns.start, top - rows.start, right - columns.start, bottom - rows.start),
        center=(x, z),
        shading=shading,
    )


def filled(heights: Heights, smoothing: int = 6) -> Heights:
    """With each NaN interpolated by GDAL from the ground all round it, and then smoothed so many times.

    GDAL's time for a cell grows with the width of its hole. So the depths of wide holes come from a coarser grid.
    """
    from rasterio.fill import fillnodata
    from scipy import ndimage

    is_known = ~np.isnan(heights)
    if is_known.all() or not is_known.any():
        return heights
    values = np.nan_to_num(heights)
    is_deep = ~ndimage.maximum_filter(is_known, 2 * _NEAR + 1)
    if is_deep.any():
        places = (np.array(np.nonzero(is_deep), np.float32) + 0.5) / _COARSER - 0.5
        coarse = filled(_block_means(values, is_known), _COARSE_SMOOTHING)
        values[is_deep] = ndimage.map_coordinates(coarse, places, order=1, mode="nearest")
    return np.asarray(fillnodata(values, (is_known | is_deep).view(np.uint8), 3 * _NEAR, smoothing))


def _block_means(values: Heights, is_known: np.ndarray) -> Heights:
    """Of the known cells in each block. Unknown `values` are 0."""

    def sums(cells: np.ndarray) -> np.ndarray:
        for axis, length in enumerate(values.shape):
            cells = np.add.reduceat(cells, np.arange(0, length, _COARSER), axis, np.float32)
        return cells

    counts = sums(is_known)
    return np.asarray(sums(values) / np.where(counts > 0, counts, np.nan))
