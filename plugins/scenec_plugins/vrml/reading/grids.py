"""Converts an ElevationGrid to a height field (VRML 97, clause 6.17)."""

import numpy as np

from scenec.scene import Attribute, Extent, GridShading, HeightField, Polygons
from scenec.scene.geometry import with_explicit_vertices
from scenec_plugins.vrml.syntax.elements import Element

_UV_TOLERANCE = 1e-5


def grid_of(element: Element, attributes: dict[str, Attribute]) -> HeightField | Polygons:
    """Converts an ElevationGrid to a height field whose first sample is at X = Z = 0.

    A grid that has no cells, or whose spacing is not positive, is returned as polygons.
    """
    rows = element["zDimension"]
    columns = element["xDimension"]
    if min(rows, columns) < 2:
        return Polygons(np.empty((0, 3)), np.empty(0, np.int32), texture_coordinates=Attribute(np.empty((0, 2))))
    field = HeightField(element["height"][: rows * columns].reshape(rows, columns), name=element.name)
    field.spacing = element["xSpacing"], element["zSpacing"]
    field.center = field.size[0] / 2, field.size[1] / 2
    field.extent = Extent(0, rows - 1, columns - 1, 0)  # By default, the bottom of a texture lies along the first row.
    uvs = attributes.get("texture_coordinates")
    if uvs and _fit_extent(field, uvs):
        uvs = None
    if min(field.spacing) <= 0:
        uvs = uvs or Attribute(_uvs_of(field))
    colors = attributes.get("colors")
    normals = attributes.get("normals")
    field.shading = GridShading(colors, normals, uvs, element["creaseAngle"], element["ccw"])
    if min(field.spacing) > 0:
        return field
    faces = with_explicit_vertices(field)
    assert isinstance(faces, Polygons)
    return faces


def _fit_extent(field: HeightField, uvs: Attribute) -> bool:
    """Sets a height field's texture extent from texture coordinates, if they are an axis-aligned mapping.

    Returns whether they are. Otherwise the extent is unchanged.
    """
    rows, columns = field.shape
    given = uvs.values[: rows * columns]
    span = given[-1] - given[0]
    if np.abs(span).min() < _UV_TOLERANCE:
        return False
    size = (columns - 1, rows - 1) / span
    corner = -given[0] * size
    default = field.extent
    field.extent = Extent(*corner.tolist(), *(corner + size).tolist())
    is_aligned = bool(np.abs(_uvs_of(field) - given).max() < _UV_TOLERANCE) and 0 <= given.min() <= given.max() <= 1
    field.extent = field.extent if is_aligned else default
    return is_aligned


def _uvs_of(field: HeightField) -> np.ndarray:
    rows, columns = field.shape
    return field.texture_coordinates(np.arange(columns), np.arange(rows)[:, None]).reshape(-1, 2)
