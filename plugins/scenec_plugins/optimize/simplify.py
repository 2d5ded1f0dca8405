"""The pass `simplify`."""

from dataclasses import replace

import numpy as np

from scenec import meshopt
from scenec.scene import Mesh, Scene, without_unused_points
from scenec.spatial.rows import distinct_rows
from scenec.stages import Context
from scenec_plugins.optimize.options import SimplifyOptions
from scenec_plugins.optimize.prune import is_flat
from scenec_plugins.optimize.roles import change_meshes
from scenec_plugins.optimize.tally import Tally
from scenec_plugins.optimize.weld import welded

_USUAL_ERROR = 0.001
_NORMAL_WEIGHT = 0.1  # It only has to choose among the normals that a point has.
_COLOR_WEIGHT = 1.0


def simplify(scene: Scene, options: SimplifyOptions, tally: Tally, context: Context) -> None:
    """No point moves, so skins and morphs still fit."""
    error = options.error or (1.0 if options.ratio else _USUAL_ERROR)
    results: list[tuple[int, int, float]] = []

    def change(mesh: Mesh) -> Mesh | None:
        if not len(mesh.triangles):
            tally.leave(mesh, "lines and points")
            return None
        count = max(round(len(mesh.triangles) * options.ratio), 1) if options.ratio else 1
        new, reached = _simplified(mesh, count, error, options.keep_borders)
        if not 0 < len(new.triangles) < len(mesh.triangles):
            tally.leave(mesh, "as simple as they can be")
            new, reached = mesh, 0.0
        results.append((len(mesh.triangles), len(new.triangles), reached))
        return None if new is mesh else new

    change_meshes(scene, change, tally)
    if results:
        before, after, errors = zip(*results, strict=True)
        tally.notes.append(f"triangles {sum(before):,} to {sum(after):,}, with an error of about {max(errors):.2g}")


def _simplified(mesh: Mesh, count: int, error: float, keep_borders: bool) -> tuple[Mesh, float]:
    if mesh.normals is not None and mesh.tangents is None and not mesh.morphs and is_flat(mesh):
        mesh = replace(mesh, normals=None)  # The new faces get their own.
    mesh = welded(mesh)
    weighted = ((mesh.normals, _NORMAL_WEIGHT), (mesh.colors, _COLOR_WEIGHT))
    attributes = np.hstack(
        [np.empty((len(mesh.points), 0)), *(own * weight for own, weight in weighted if own is not None)]
    )
    triangles, reached = meshopt.simplify(
        mesh.points,
        mesh.triangles,
        attributes,
        _is_on_a_seam(mesh),
        count=count,
        error=error,
        keep_borders=keep_borders,
    )
    return without_unused_points(replace(mesh, indices=triangles.astype(np.int64))), reached


def _is_on_a_seam(mesh: Mesh) -> np.ndarray:
    """Whether another point in the same place lies elsewhere on a texture, or moves with other joints."""
    tables = [own for own in (mesh.texture_coordinates, *mesh.other_uv_sets, mesh.joints) if own is not None]
    if not tables:
        return np.zeros(len(mesh.points), bool)
    _, places = distinct_rows([mesh.points])
    firsts, _ = distinct_rows([places, *tables])
    return np.asarray(np.bincount(places[firsts])[places] > 1)
