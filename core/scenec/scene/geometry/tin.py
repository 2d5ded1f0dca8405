"""Triangulated irregular networks (TINs) over a terrain surface, and their conversion to meshes."""

from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats, Integers
from scenec.errors import InputError
from scenec.scene.geometry.grid_triangles import fewest_triangles
from scenec.scene.model.height_field import HeightGrid, Surface
from scenec.scene.model.mesh import Mesh
from scenec.spatial.vectors import normalize

_VERTICES_PER_CHUNK = 2**18


class Tin(NamedTuple):
    """A triangulated irregular network whose vertices are samples of a grid."""

    rows: Integers
    """The grid row of each vertex."""
    columns: Integers
    """The grid column of each vertex."""
    triangles: Integers
    """The (m, 3) vertex indices."""


def approximate_tin(
    surface: Surface, heights: HeightGrid, rows: Integers, columns: Integers, error: float, *, keep_edges: bool = False
) -> Tin:
    """Builds a simplified TIN from the terrain's samples at `rows` x `columns`, within about `error` of their heights.

    The bound is approximate, because a planet's curvature is treated as a difference in height.
    """
    curved = (heights[np.ix_(rows, columns)] - surface.curvature_drop(rows, columns)).astype(np.float32)
    if np.isnan(curved).all():
        return Tin(np.empty(0, int), np.empty(0, int), np.empty((0, 3), int))
    samples, triangles = fewest_triangles(curved, error, keep_edges=keep_edges)
    return Tin(rows[samples // len(columns)], columns[samples % len(columns)], triangles.astype(int))


def merge_tins(tins: list[Tin]) -> Tin:
    """Merges several TINs into one. Shared vertices are not deduplicated."""
    starts = np.cumsum([0, *(len(tin.rows) for tin in tins)])
    shifted = (tin._replace(triangles=tin.triangles + start) for tin, start in zip(tins, starts, strict=False))
    return Tin(*map(np.concatenate, zip(*shifted, strict=True)))


def tin_mesh(surface: Surface, heights: HeightGrid, tin: Tin, step: int = 1) -> Mesh:
    """Converts a TIN to a mesh.

    Normals come from the samples `step` away, not from the triangles, so that adjacent tiles have no seam.
    """
    triangles = tin.triangles
    for row, is_pole in zip((0, surface.shape[0] - 1), surface.poles, strict=True):
        if is_pole and row in tin.rows:
            triangles = triangles[(tin.rows == row)[triangles].sum(axis=1) < 2]
    points = np.empty((len(tin.rows), 3))
    normals = np.empty((len(tin.rows), 3), np.float32)
    for start in range(0, len(points), _VERTICES_PER_CHUNK):
        part = np.s_[start : start + _VERTICES_PER_CHUNK]
        points[part], normals[part] = _points_and_normals(surface, heights, tin.rows[part], tin.columns[part], step)
    if not np.isfinite(points).all():
        raise InputError("some of the terrain lies outside the valid area of its projection; check the `crs` option")
    return Mesh(points, triangles, normals)


def _points_and_normals(
    surface: Surface, heights: HeightGrid, rows: Integers, columns: Integers, step: int
) -> tuple[Floats, Floats]:
    last_row, last_column = (count - 1 for count in surface.shape)
    down = np.add.outer((0, -step, step, 0, 0), rows).clip(0, last_row)
    across = np.add.outer((0, 0, 0, -step, step), columns)
    across = across % last_column if surface.wraps else across.clip(0, last_column)
    around = surface.points(down, across, heights[down, across])
    centre, north, south, west, east = np.where(np.isnan(around), around[0], around)
    normals = np.cross(south - north, east - west)
    is_pole = ~normals.any(axis=1)
    if is_pole.any():
        above, below = (surface.points(rows[is_pole], columns[is_pole], height) for height in (1000, 0))
        normals[is_pole] = above - below
    return centre, np.asarray(normalize(normals))
