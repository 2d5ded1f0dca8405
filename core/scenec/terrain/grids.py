"""A part of a height field, and its holes filled."""

from dataclasses import replace

import numpy as np

from scenec.scene import Attribute, Extent, HeightField, Heights
from scenec.spatial import affine


def cropped(field: HeightField, rows: range, columns: range) -> HeightField:
    """These samples of flat terrain, where they stand. Only they are read."""
    middle = [(np.mean([columns[0], columns[-1]]), np.mean([rows[0], rows[-1]]))]
    ((x, z),) = affine.apply(field.grid_to_ground, middle).tolist()
    left, top, right, bottom = field.edges

    def own_part(attribute: Attribute | None) -> Attribute | None:
        if attribute is None:
            return None
        fewer = int(attribute.by_face)
        shape = field.shape[0] - fewer, field.shape[1] - fewer
        table = attribute.values[: shape[0] * shape[1]].reshape(*shape, -1)
        part = table[rows.start : rows.stop - fewer, columns.start : columns.stop - fewer]
        return attribute._replace(values=part.reshape(-1, table.shape[-1]))

    shading = field.shading
    return replace(
        field,
        grid=np.array(field.grid[rows.start : rows.stop, columns.start : columns.stop], np.float32),
        place=field.place and field.place.sampled(columns.start, rows.start),
        extent=Extent(left - columns.start, top - rows.start, right - columns.start, bottom - rows.start),
        center=(x, z),
        shading=shading
        and type(shading)(
            own_part(shading.colors), own_part(shading.normals), own_part(shading.texture_coordinates), *shading[3:]
        ),
    )


def filled(heights: Heights) -> Heights:
    """With each NaN interpolated from the nearest heights all round it, by GDAL."""
    from rasterio.fill import fillnodata

    is_known = ~np.isnan(heights)
    if is_known.all():
        return heights
    return np.asarray(fillnodata(np.nan_to_num(heights), is_known.view(np.uint8), float(np.hypot(*heights.shape))))
