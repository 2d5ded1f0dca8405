"""Closes a height field into a solid, with walls and a flat base."""

from dataclasses import replace

import numpy as np

from scenec.scene import HeightField, Mesh, tessellate
from scenec.scene.geometry import Plane, triangulate
from scenec.spatial import affine
from scenec.terrain.cropping import cropped


def solid_of(field: HeightField, floor: float, window: tuple[range, range] | None = None) -> Mesh | None:
    """Closes a height field into a solid whose base is at the height `floor`.

    `window` selects rows and columns, and keeps every sample on its edges so that neighbouring pieces meet. Returns
    None if the window contains no ground.
    """
    if window is None:
        return _add_walls_and_base(field, _manifold_top(field), floor)
    part = cropped(field, *window)
    is_known = ~np.isnan(part.heights)
    if not (is_known[1:, 1:] & is_known[:-1, :-1] & is_known[1:, :-1] & is_known[:-1, 1:]).any():
        return None
    if part.max_error is None or part.has_holes:
        return _add_walls_and_base(part, _manifold_top(replace(part, max_error=None)), floor)
    tin, _ = triangulate(Plane.of(field, np.eye(4)), field.heights, *window, part.max_error, keep_edges=True)
    ground = affine.apply(field.grid_to_ground, np.column_stack([tin.columns, tin.rows]))
    top = Mesh(
        np.insert(ground, 1, field.heights[tin.rows, tin.columns], axis=1), tin.triangles, material=field.material
    )
    if field.material.maps:
        top.texture_coordinates = field.texture_coordinates(tin.columns, tin.rows)
    elif field.colors:
        top.colors = field.colors.at(top.points[:, 1])
    return _add_walls_and_base(part, top, floor)


def _add_walls_and_base(field: HeightField, top: Mesh, floor: float) -> Mesh:
    count = len(top.points)
    triangles = top.triangles.astype(np.int64)
    start, end = _boundary_edges(triangles, count)
    if field.has_holes:  # Reuse the top's triangles, which already avoid the holes.
        copied = np.arange(count)
        below = count + np.arange(count)
        bottom = below[triangles[:, ::-1]]
    else:  # The base is a fan around its centre, which is the last vertex.
        copied = np.append(start, 0)
        below = np.zeros(count, np.int64)
        below[start] = count + np.arange(len(start))
        bottom = np.column_stack([below[end], below[start], np.full(len(start), count + len(start))])
    walls = np.column_stack([end, start, below[start], end, below[start], below[end]]).reshape(-1, 3)
    rows = np.concatenate([np.arange(count), copied])
    points = top.points[rows]
    points[count:, 1] = floor
    if not field.has_holes:
        points[-1, ::2] = field.center
    colors, uvs = (None if values is None else values[rows] for values in (top.colors, top.texture_coordinates))
    material = replace(top.material, double_sided=False)
    return Mesh(
        points, np.concatenate([triangles, walls, bottom]), None, colors, uvs, material, max_error=field.max_error
    )


def _manifold_top(field: HeightField) -> Mesh:
    """Tessellates a height field, removing each vertex at which two holes in the terrain touch.

    Such a vertex would make the solid non-manifold, because four walls would share one edge.
    """
    while True:
        top = tessellate(field, shaded=False)
        if not field.has_holes:
            return top
        starts, _ = _boundary_edges(top.triangles.astype(np.int64), len(top.points))
        pinches = top.points[np.flatnonzero(np.bincount(starts) > 1), ::2]
        if not len(pinches):
            return top
        columns, rows = np.rint(affine.apply(np.linalg.inv(field.grid_to_ground), pinches)).astype(int).T
        heights = field.heights.copy()
        heights[rows, columns] = np.nan
        field = replace(field, grid=heights)


def _boundary_edges(triangles: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the start and end indices of the edges that belong to only one triangle, in its winding order."""
    start, end = triangles.ravel(), triangles[:, [1, 2, 0]].ravel()
    _, first, uses = np.unique(
        np.minimum(start, end) * count + np.maximum(start, end), return_index=True, return_counts=True
    )
    return start[first[uses == 1]], end[first[uses == 1]]
