"""Builds one tile. Tiles are independent, so they can be built in any order and in any process."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats
from scenec.scene import TERRAIN_MATERIAL, ColorRamp, HeightGrid, Node, Scene, Surface, TextureMap, Transform
from scenec.scene.geometry import (
    Tin,
    approximate_tin,
    approximation_errors,
    cell_size,
    tin_mesh,
    transformed,
    triangulate,
)
from scenec.spatial import affine
from scenec.spatial.vectors import normalize
from scenec.stages import encoded
from scenec_plugins.tiles.quadtree import TileKey, spaced
from scenec_plugins.tiles.seams import with_seams
from scenec_plugins.tiles.textures import TileImage, color_by_height

_COARSE_ERROR = 0.01  # as a fraction of a tile's sample spacing
_ROUNDING = 2e-7  # the rounding error of single precision, as a fraction of a tile's size


class TileTask(NamedTuple):
    """The inputs that a worker process needs to build one tile."""

    key: TileKey
    surface: Surface
    world: Floats
    heights: HeightGrid
    max_error: float
    appearance: ColorRamp | TileImage
    suffix: str


class Tile(NamedTuple):
    """The bounding box and the geometric error of a terrain tile that has been built, in scene coordinates."""

    key: TileKey
    box: Floats | None
    """The (4, 3) centre and half axes of a box around all the tile's samples, or None if they are all holes."""
    error: float = 0
    """The maximum distance from any sample to the tile's surface."""
    spacing: float = 0
    has_content: bool = False


def build(task: TileTask) -> tuple[Tile, dict[str, bytes]]:
    """Builds one tile, and returns it with its encoded files, keyed by name within its level's folder."""
    key = task.key
    surface = task.surface
    heights = task.heights
    spacing = key.step * cell_size(surface)
    axes = _axes(surface, key)
    if key.step == 1:
        tin, error = triangulate(surface, heights, key.rows, key.columns, task.max_error)
        points = surface.points(tin.rows, tin.columns, heights[tin.rows, tin.columns])
    else:
        tolerance = max(task.max_error, _COARSE_ERROR * spacing / surface.exaggeration)
        tin = approximate_tin(surface, heights, spaced(key.rows, key.step), spaced(key.columns, key.step), tolerance)
        error, points = _measure(surface, heights, tin, key, axes)
    tin = with_seams(tin, key, heights)
    mesh = tin_mesh(surface, heights, tin, key.step)
    if not len(points):
        return Tile(key, None), {}
    local = axes @ np.concatenate([points, mesh.points]).T
    low, high = local.min(axis=1), local.max(axis=1)
    margin = _ROUNDING * float(np.linalg.norm(high - low))
    scale = float(np.linalg.norm(task.world[:3, :3], 2))
    (centre,) = affine.apply(task.world, [(low + high) / 2 @ axes])
    box = np.vstack([centre, ((high - low) / 2 + margin + 1e-3)[:, None] * axes @ task.world[:3, :3].T])
    tile = Tile(key, box, (error + margin) * scale, spacing * scale, bool(len(mesh.indices)))
    if not tile.has_content:
        return tile, {}
    image = (
        color_by_height(key, heights, task.appearance) if isinstance(task.appearance, ColorRamp) else task.appearance
    )
    mesh.texture_coordinates = image.coordinates(tin.rows, tin.columns).astype(np.float32)
    # The back of a strip that joins two tiles would be lit as the ground's underside, and look like a dotted crack.
    mesh.material = replace(TERRAIN_MATERIAL, double_sided=False, color_map=TextureMap(image.texture()))
    centred = transformed(mesh, affine.compose(-centre) @ task.world)
    centred.points = centred.points.astype(np.float32)
    scene = Scene([Node("", Transform(tuple(centre.tolist())), content=[centred])])
    return tile, encoded(scene, key.name.rpartition("/")[2] + task.suffix)


def _axes(surface: Surface, key: TileKey) -> Floats:
    """Returns the axes of the tile's bounding box: along its rows, up, and along its columns, at its centre."""
    row, column = ((span[0] + span[-1]) // 2 for span in (key.rows, key.columns))
    here, above, next_one = surface.points(np.array(row), np.add(column, (0, 0, 1)), np.array([0, 1000, 0], np.float32))
    axes: Floats = np.linalg.qr(np.nan_to_num(normalize(np.array([above - here, next_one - here]))).T, "complete").Q.T
    return axes[[1, 0, 2]]


def _measure(surface: Surface, heights: HeightGrid, tin: Tin, key: TileKey, axes: Floats) -> tuple[float, Floats]:
    """Returns the largest distance from a tile's height samples to its mesh, and points that bound the samples.

    A box around those points that is aligned with `axes` contains all the samples.
    """
    error = 0.0
    ends = [np.empty((0, 3))]
    nearest = None
    for points, gaps in approximation_errors(surface, heights, tin, key.rows, key.columns):
        is_known = ~np.isnan(points[:, 0])
        if not is_known.all():
            points = points[is_known]
            gaps = gaps[is_known]
        if not len(points):
            continue
        local = axes @ points.T
        ends.append(np.array([local.min(axis=1), local.max(axis=1)]) @ axes)
        error = max(error, np.nanmax(gaps, initial=0))
        missed = points[np.isnan(gaps)]  # No triangle covers these, such as an island between the tile's vertices.
        if len(tin.triangles) and len(missed):
            from scipy.spatial import KDTree

            nearest = nearest or KDTree(surface.points(tin.rows, tin.columns, heights[tin.rows, tin.columns]))
            error = max(error, nearest.query(missed)[0].max())
    found = np.concatenate(ends)
    is_blank = len(found) and not len(tin.triangles)
    return float(np.linalg.norm(np.ptp(found @ axes.T, axis=0)) if is_blank else error), found
