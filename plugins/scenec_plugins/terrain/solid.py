"""Closes terrain into a solid, for 3D printing."""

from dataclasses import replace

import numpy as np

from scenec.errors import UsageError
from scenec.scene import DEFAULT_LOOK, HeightField, Mesh, Scene, height_range, natural_colors, tessellate
from scenec.spatial import affine
from scenec.stages import Context
from scenec.terrain import without_own_look
from scenec_plugins.terrain.options import SolidOptions

_USUAL_BASE = 0.02  # of the longer side


def close(scene: Scene, options: SolidOptions, context: Context) -> Scene:
    """The pass. Each height field becomes a mesh, and all have their floors at one height."""
    fields = scene.find(HeightField)
    if any(field.surface for field in fields):
        raise UsageError("solid needs flat terrain, and `globe` has put it on a planet")
    for field in fields:
        without_own_look(field)  # It would split points that a watertight mesh must share.
        field.shading = None
    if not fields:
        context.warn("solid found no terrain")
        return scene
    low, high = height_range(fields)
    floor = low - (options.base or _USUAL_BASE * max(max(field.size) for field in fields))
    solids = {f: _solid(replace(f, colors=f.colors or natural_colors(low, high)), floor) for f in fields}
    for field, solid in solids.items():
        solid.native = None if field.colors else DEFAULT_LOOK
    for node in scene.nodes():
        node.content = [solids[item] if isinstance(item, HeightField) else item for item in node.content]
    return scene


def _solid(field: HeightField, floor: float) -> Mesh:
    top = _without_pinches(field)
    count = len(top.points)
    triangles = top.triangles.astype(np.int64)
    start, end = _open_edges(triangles, count)
    if field.has_holes:  # The top's own triangles go round the holes.
        copied = np.arange(count)
        below = count + np.arange(count)
        bottom = below[triangles[:, ::-1]]
    else:  # A fan from the middle, which is the last point.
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
    return Mesh(points, np.concatenate([triangles, walls, bottom]), None, colors, uvs, material)


def _without_pinches(field: HeightField) -> Mesh:
    """Where two holes touch at a point, four walls would meet on one edge. That point becomes a hole too."""
    while True:
        top = tessellate(field, shaded=False)
        if not field.has_holes:
            return top
        starts, _ = _open_edges(top.triangles.astype(np.int64), len(top.points))
        pinches = top.points[np.flatnonzero(np.bincount(starts) > 1), ::2]
        if not len(pinches):
            return top
        columns, rows = np.rint(affine.apply(np.linalg.inv(field.grid_to_ground), pinches)).astype(int).T
        heights = field.heights.copy()
        heights[rows, columns] = np.nan
        field = replace(field, grid=heights)


def _open_edges(triangles: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Those that only one triangle has, in its direction."""
    start, end = triangles.ravel(), triangles[:, [1, 2, 0]].ravel()
    _, first, uses = np.unique(
        np.minimum(start, end) * count + np.maximum(start, end), return_index=True, return_counts=True
    )
    return start[first[uses == 1]], end[first[uses == 1]]
