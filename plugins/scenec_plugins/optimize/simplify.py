"""Implements the `simplify` pass."""

from dataclasses import replace

import numpy as np

from scenec import meshopt
from scenec.errors import approximately
from scenec.scene import Mesh, Scene
from scenec.scene.geometry import skinned, without_unused_points
from scenec.spatial.rows import distinct_rows
from scenec.stages import Context
from scenec_plugins.optimize.editable import change_meshes, required_attributes
from scenec_plugins.optimize.options import SimplifyOptions
from scenec_plugins.optimize.prune import is_flat
from scenec_plugins.optimize.stats import PassStats
from scenec_plugins.optimize.weld import welded

_DEFAULT_ERROR = 0.001
_NORMAL_WEIGHT = 0.1  # Small, because it only has to choose among the normals at one position.
_COLOR_WEIGHT = 1.0
_JOINT_MOVE = 0.4  # the size of a joint's random test motion, in radians and in mesh sizes
_MORPH_COLUMNS = 15  # meshoptimizer accepts 32 attribute columns in total.


def apply_simplify(scene: Scene, options: SimplifyOptions, stats: PassStats, context: Context) -> None:
    """Reduces the number of triangles in each mesh, without moving the remaining vertices.

    Changes to skinning, morph targets and texture coordinates count towards the error.
    """
    error = options.error or (1.0 if options.ratio else _DEFAULT_ERROR)
    results: list[tuple[int, int, float]] = []

    def change(mesh: Mesh) -> Mesh | None:
        if not len(mesh.triangles):
            stats.skip(mesh, "lines and points")
            return None
        count = max(round(len(mesh.triangles) * options.ratio), 1) if options.ratio else 1
        new, reached = _simplified(mesh, count, error, options.keep_borders)
        if not 0 < len(new.triangles) < len(mesh.triangles):
            stats.skip(mesh, "not reducible")
            new = mesh
            reached = 0.0
        results.append((len(mesh.triangles), len(new.triangles), reached))
        if options.error and (new is not mesh or options.error < _DEFAULT_ERROR):  # Compression keeps looser bounds.
            bound = options.error * float(np.ptp(mesh.points, axis=0).max())
            new = replace(new, max_error=min(bound, mesh.max_error or bound))
        return None if new is mesh else new

    change_meshes(scene, change, stats)
    if results:
        before, after, errors = zip(*results, strict=True)
        largest = approximately(max(errors))
        stats.notes.append(f"triangles {sum(before):,} to {sum(after):,}, with an error of about {largest}")


def _simplified(mesh: Mesh, count: int, error: float, keep_borders: bool) -> tuple[Mesh, float]:
    """Simplifies a mesh towards `count` triangles, and returns the new mesh and its estimated error."""
    if mesh.normals is not None and mesh.tangents is None and not mesh.morphs and is_flat(mesh):
        mesh = replace(mesh, normals=None)  # The new faces will be flat-shaded too.
    mesh = welded(mesh)
    triangles, reached = meshopt.simplify(
        mesh.points,
        mesh.triangles,
        _attributes(mesh),
        _is_on_a_seam(mesh),
        count=count,
        error=error,
        keep_borders=keep_borders,
    )
    return without_unused_points(replace(mesh, indices=triangles.astype(np.int64))), reached


def _attributes(mesh: Mesh) -> np.ndarray:
    """Returns the weighted vertex attributes that count towards the error, in units of the mesh's size."""
    columns: list[np.ndarray] = [np.empty((len(mesh.points), 0))]
    if mesh.normals is not None:
        columns.append(mesh.normals * _NORMAL_WEIGHT)
    if mesh.colors is not None:
        columns.append(mesh.colors * _COLOR_WEIGHT)
    uv_sets = [values for values in (mesh.texture_coordinates, *mesh.other_uv_sets) if values is not None]
    columns += [uvs / (np.ptp(uvs, axis=0).max() or 1) for uvs in uv_sets[: min(required_attributes(mesh)[0], 2)]]
    random = np.random.default_rng(0)
    size = np.ptp(mesh.points, axis=0).max() or 1
    if mesh.joints is not None:  # One pose, with a different random motion for each joint, represents all poses.
        moves = np.eye(4) + random.normal(0, _JOINT_MOVE, (int(mesh.joints.max(initial=0)) + 1, 4, 4))
        at_rest = replace(mesh, points=(mesh.points - mesh.points.mean(axis=0)) / size, normals=None)
        columns.append(skinned(at_rest, moves).points - at_rest.points)
    if morphs := [morph.points for morph in mesh.morphs if morph.points is not None]:
        offsets = np.hstack(morphs) / size
        if offsets.shape[1] > _MORPH_COLUMNS:  # A random projection approximately preserves distances.
            offsets = offsets @ random.normal(0, _MORPH_COLUMNS**-0.5, (offsets.shape[1], _MORPH_COLUMNS))
        columns.append(offsets)
    return np.hstack(columns)


def _is_on_a_seam(mesh: Mesh) -> np.ndarray:
    """Returns a mask of the vertices that share a position with a vertex that has other UVs or joints."""
    tables = [values for values in (mesh.texture_coordinates, *mesh.other_uv_sets, mesh.joints) if values is not None]
    if not tables:
        return np.zeros(len(mesh.points), bool)
    _, position_ids = distinct_rows([mesh.points])
    firsts, _ = distinct_rows([position_ids, *tables])
    return np.asarray(np.bincount(position_ids[firsts])[position_ids] > 1)
