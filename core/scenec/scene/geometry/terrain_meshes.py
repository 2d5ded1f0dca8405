"""Converts height fields to meshes or polygons."""

import weakref
from dataclasses import replace
from functools import lru_cache
from itertools import product

import numpy as np

from scenec.arrays import Integers, Rows
from scenec.errors import InputError
from scenec.scene.geometry.approximation import triangulate
from scenec.scene.geometry.grid_triangles import Indices, every_triangle, fewest_triangles
from scenec.scene.geometry.normals import smooth_normals
from scenec.scene.geometry.tin import Tin, merge_tins, tin_mesh
from scenec.scene.model.color import ColorRamp
from scenec.scene.model.height_field import GridShading, HeightField, Heights, Surface
from scenec.scene.model.mesh import Mesh
from scenec.scene.model.polygons import Attribute, Polygons, corners_of, quads_of
from scenec.spatial.vectors import normalize

_BLOCK_CELLS = 256  # A planet's curvature is estimated once for each square block of this size.
_MAX_CACHED_SAMPLES = 2_000_000
_LAND_COLORS = ((0.33, 0.53, 0.33), (0.56, 0.68, 0.42), (0.85, 0.8, 0.54), (0.72, 0.56, 0.4), (0.94, 0.92, 0.89))
_SEA_COLORS = ((0.08, 0.2, 0.42), (0.5, 0.72, 0.86))
_NO_SURFACE = "the terrain has no surface: a triangle needs three neighbouring cells that have heights"


def hypsometric_tints(low: float, high: float) -> ColorRamp:
    """Returns hypsometric tints from green to white for a range of heights.

    Blue is used only if the ground goes well below sea level, so that a polder is not coloured as sea.
    """
    if -low <= 0.1 * high:
        return ColorRamp(tuple(np.linspace(low, max(high, low + 1e-3), len(_LAND_COLORS))), _LAND_COLORS)
    if high <= 0:
        return ColorRamp((low, max(high, low + 1e-3)), _SEA_COLORS)
    return ColorRamp((low, low * 1e-6, *np.linspace(0, high, len(_LAND_COLORS))), _SEA_COLORS + _LAND_COLORS)


def terrain_faces(field: HeightField, *, shaded: bool = True) -> Mesh | Polygons:
    """Tessellates a height field within its `max_error`, leaving holes open.

    Unless `shaded`, normals may be omitted.
    """
    if field.surface:
        return replace(_curved_mesh(field, field.surface), max_error=field.max_error)
    if field.shading and field.max_error is None and not field.has_holes:
        return _cell_polygons(field, field.shading)
    return replace(_flat_mesh(field, shaded=shaded), max_error=field.max_error)


def _cell_polygons(field: HeightField, shading: GridShading) -> Polygons:
    """Converts a height field to one quad for each cell, since a file may specify colours and normals by cell."""
    rows, columns = np.indices(field.shape).reshape(2, -1)
    points = _flat_points(field, rows, columns, field.grid[:, :])
    uvs = shading.texture_coordinates
    if uvs is None and field.material.maps:
        uvs = Attribute(field.texture_coordinates(columns, rows))
    colors = shading.colors
    if colors is None and field.colors and not field.material.color_map:
        colors = Attribute(field.colors.at(points[:, 1]))
    corners = corners_of(quads_of(*field.shape))
    faces = Polygons(points, corners, colors, shading.normals, uvs, shading.crease_angle, shading.anticlockwise)
    faces.material = field.material
    faces.name = field.name
    return faces


def _flat_mesh(field: HeightField, *, shaded: bool) -> Mesh:
    heights = field.heights
    if field.max_error is None:
        samples, triangles = every_triangle(heights)
    else:
        samples, triangles = _simplified(heights, field.max_error)
    if not len(triangles):
        raise InputError(_NO_SURFACE)
    rows, columns = np.divmod(samples, np.uint32(heights.shape[1]))
    shading = field.shading or GridShading()
    triangles = triangles if shading.anticlockwise else triangles[:, ::-1]
    mesh = Mesh(_flat_points(field, rows, columns, heights), triangles, material=field.material, name=field.name)
    mesh.colors, mesh.normals, mesh.texture_coordinates = (
        _attribute_at_samples(attribute, field, rows, columns) for attribute in shading[:3]
    )
    if mesh.texture_coordinates is None and field.material.maps:
        mesh.texture_coordinates = field.texture_coordinates(columns, rows)
    if mesh.colors is None and field.colors and not field.material.color_map:
        mesh.colors = field.colors.at(mesh.points[:, 1])
    if mesh.normals is not None:
        mesh.normals = normalize(mesh.normals)
    elif shaded:
        mesh.normals = smooth_normals(mesh)
    return mesh


def _simplified(heights: Heights, max_error: float) -> tuple[Indices, Indices]:
    """Triangulates a grid within an error.

    A job often writes several formats, so the last result for a small grid is cached until its heights are freed.
    """
    if heights.size > _MAX_CACHED_SAMPLES:
        return fewest_triangles(heights, max_error)
    weakref.finalize(heights, _cached_triangles.cache_clear)
    samples, triangles = _cached_triangles(heights.tobytes(), heights.shape, max_error)
    return samples.copy(), triangles.copy()


@lru_cache(1)
def _cached_triangles(heights: bytes, shape: tuple[int, ...], max_error: float) -> tuple[Indices, Indices]:
    return fewest_triangles(np.frombuffer(heights, np.float32).reshape(shape), max_error)


def _flat_points(field: HeightField, rows: Integers, columns: Integers, heights: Rows) -> Rows:
    """Returns the positions of samples of flat terrain, in the same precision as the heights."""
    (across, _, west), (_, down, north), _ = field.grid_to_ground
    points = np.empty((len(rows), 3), heights.dtype)
    points[:, 0] = columns * across + west
    points[:, 1] = heights[rows, columns]
    points[:, 2] = rows * down + north
    return points


def _attribute_at_samples(
    attribute: Attribute | None, field: HeightField, rows: Integers, columns: Integers
) -> Rows | None:
    """Returns an attribute's value at each sample. A per-cell attribute is read from the cell to the south-east."""
    if attribute is None:
        return None
    row_count, column_count = np.subtract(field.shape, int(attribute.by_face))
    return np.asarray(
        attribute.values[rows.clip(max=row_count - 1) * column_count + columns.clip(max=column_count - 1)]
    )


def _curved_mesh(field: HeightField, surface: Surface) -> Mesh:
    heights = surface.strip(field.heights, 0, surface.shape[0])
    tin = _curved_tin(surface, heights, field.max_error)
    if not len(tin.triangles):
        raise InputError(_NO_SURFACE)
    mesh = tin_mesh(surface, heights, tin)
    mesh.points = mesh.points.astype(np.float32) if surface.wraps else mesh.points.round(4)
    mesh.material = field.material
    mesh.name = field.name
    if field.material.maps:
        uvs = field.texture_coordinates(tin.columns, tin.rows - surface.first_row)
        uvs[:, 1] = uvs[:, 1].clip(0, 1)  # A pole is only half a row beyond the grid.
        mesh.texture_coordinates = uvs
    if not field.material.color_map:
        mesh.colors = (field.colors or hypsometric_tints(*field.height_range)).at(heights[tin.rows, tin.columns])
    return mesh


def _curved_tin(surface: Surface, heights: Heights, max_error: float | None) -> Tin:
    if max_error is None:
        samples, triangles = every_triangle(heights)
        return Tin(*np.divmod(samples.astype(np.int32), heights.shape[1]), triangles)
    windows = product(*map(_blocks, heights.shape))
    return merge_tins(
        [triangulate(surface, heights, rows, columns, max_error, keep_edges=True)[0] for rows, columns in windows]
    )


def _blocks(count: int) -> list[range]:
    """Splits a grid axis of `count` samples into blocks, which overlap by one sample so that their triangles meet."""
    return [range(start, min(start + _BLOCK_CELLS + 1, count)) for start in range(0, count - 1, _BLOCK_CELLS)]
