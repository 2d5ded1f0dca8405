"""Converts polygons and polylines to meshes, splitting vertices where their attributes differ."""

import numpy as np

from scenec.arrays import Integers, Rows
from scenec.scene.geometry.faces import Faces
from scenec.scene.geometry.normals import smooth_normals
from scenec.scene.model.mesh import Mesh, Morph
from scenec.scene.model.polygons import Attribute, Polygons, Polylines
from scenec.spatial.vectors import normalize

# Some viewers smooth a mesh that has no normals, so flat normals are generated. They triple the number of vertices,
# so they are omitted above this number of triangles.
_MAX_TRIANGLES_WITH_FLAT_NORMALS = 100_000


def lines_mesh(lines: Polylines) -> Mesh:
    """Converts polylines to a mesh of line segments."""
    faces = Faces.of(lines.corners, 2)
    return _build_mesh(lines, faces, faces.segments(), {"colors": lines.colors})[0]


def polygons_mesh(polygons: Polygons, *, shaded: bool) -> Mesh:
    """Converts polygons to a triangle mesh. Unless `shaded`, it has no normals, colours or texture coordinates."""
    faces = Faces.of(polygons.corners, 3)
    if not len(faces.sizes):
        return Mesh(np.empty((0, 3)), np.empty((0, 3), np.intp), material=polygons.material)
    triangles = faces.fans() if polygons.convex else faces.triangles(polygons.points)
    outward = 1 if polygons.anticlockwise else -1
    triangles = triangles[:, ::outward]
    if not shaded:
        return _build_mesh(polygons, faces, triangles, {})[0]
    attributes = {name: getattr(polygons, name) for name in ("colors", "normals", "texture_coordinates")}
    omits_normals = polygons.crease_angle <= 0 and (
        polygons.morphs or len(triangles) > _MAX_TRIANGLES_WITH_FLAT_NORMALS
    )
    if polygons.normals is not None or omits_normals:
        mesh = _build_mesh(polygons, faces, triangles, attributes)[0]
        if mesh.normals is not None:
            is_given = mesh.normals.any(axis=1, keepdims=True)
            given = mesh.normals if is_given.all() else np.where(is_given, mesh.normals, smooth_normals(mesh))
            mesh.normals = normalize(given)
        return mesh

    def normals_at(points: Rows) -> Rows:
        return faces.creased_normals(points, polygons.crease_angle) * np.float32(outward)

    normals = normals_at(polygons.points)
    mesh, corners = _build_mesh(polygons, faces, triangles, attributes, _quantised_normals(normals))
    mesh.normals = normals[corners]
    mesh.morphs = tuple(
        morph
        if original.points is None
        else morph._replace(normals=normals_at(polygons.points + original.points)[corners] - mesh.normals)
        for morph, original in zip(mesh.morphs, polygons.morphs, strict=True)
    )
    return mesh


def _quantised_normals(normals: Rows) -> Integers:
    """Packs each normal into one integer, which is equal for normals within about a tenth of a degree."""
    x, y, z = (normals.T * 511 + 511.5).astype(np.int32)
    return np.asarray(x << 20 | y << 10 | z)


def _build_mesh(
    shape: Polygons | Polylines,
    faces: Faces,
    cells: Integers,
    attributes: dict[str, Attribute | None],
    *extra_keys: Integers,
) -> tuple[Mesh, Integers]:
    """Builds a mesh from `cells`, which are triangles or line segments whose indices refer to the corners of `faces`.

    Also returns one original corner for each of its vertices.
    """
    given = {
        name: (attribute.values, faces.indices_into(attribute)) for name, attribute in attributes.items() if attribute
    }
    keys = [*(indices for _, indices in given.values() if not np.array_equal(indices, faces.points)), *extra_keys]
    corners, vertices = _split_vertices(faces.points, len(shape.points), keys)
    used = faces.points[corners]
    mesh = Mesh(shape.points.take(used, axis=0), vertices[cells], material=shape.material, name=shape.name)
    for name, (values, indices) in given.items():
        setattr(mesh, name, values.take(indices[corners], axis=0))
    mesh.morphs = tuple(Morph(None if morph.points is None else morph.points[used]) for morph in shape.morphs)
    if isinstance(shape, Polygons) and shape.point_data:
        mesh.point_data = {name: values[used] for name, values in shape.point_data.items()}
    return mesh, corners


def _unique_with_inverse(keys: Integers) -> tuple[Integers, Integers]:
    """Returns the first index of each distinct key, and the inverse. For few keys, `np.unique` takes twice as long."""
    order = keys.argsort(kind="stable")
    in_order = keys[order]
    is_new = np.ones(len(keys), bool)
    np.not_equal(in_order[1:], in_order[:-1], out=is_new[1:])
    inverse = np.empty(len(keys), np.intp)
    inverse[order] = is_new.cumsum() - 1
    return order[is_new], inverse


def _split_vertices(points: Integers, count: int, keys: list[Integers]) -> tuple[Integers, Integers]:
    """Splits vertices so that face corners share one only if they have the same position and attribute indices.

    Returns one corner for each new vertex, and the new vertex index of each corner.
    """
    if not keys and count <= 4 * len(points):  # No sorting is needed.
        corner_at = np.full(count, -1, np.int32)
        corner_at[points] = np.arange(len(points), dtype=np.int32)
        is_used = corner_at >= 0
        return corner_at[is_used], points if is_used.all() else (np.cumsum(is_used, dtype=np.int32) - 1)[points]
    vertices, corners = points, points
    for key in keys or [np.zeros(1, np.int64)]:
        corners, vertices = _unique_with_inverse((vertices.astype(np.int64) << 31) + key)
    return corners, vertices
