"""Deforms the vertices of shapes by a matrix, by morph targets or by a skin."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scenec.arrays import Floats, Rows
from scenec.scene.geometry.compaction import ExplicitShape
from scenec.scene.geometry.normals import corner_normals
from scenec.scene.model.mesh import Mesh, Morph
from scenec.scene.model.polygons import Polygons
from scenec.spatial import affine
from scenec.spatial.vectors import normalize


def transformed(shape: ExplicitShape, matrix: Floats, points: Floats | None = None) -> ExplicitShape:
    """Returns a copy of a shape with a 4 x 4 matrix applied.

    Pass the transformed `points` if they are already known.
    """
    linear = matrix[:3, :3]
    is_mirror = bool(np.linalg.det(linear) < 0)
    moved = replace(shape, points=affine.apply(matrix, shape.points) if points is None else points)
    if shape.material.thickness:
        scale = abs(float(np.linalg.det(linear))) ** (1 / 3)
        moved.material = replace(shape.material, thickness=float(f"{shape.material.thickness * scale:.12g}"))
    # The adjugate equals the inverse up to a factor, and exists even for a singular matrix.
    normal_matrix = np.cross(linear.T[[1, 2, 0]], linear.T[[2, 0, 1]]) * (-1 if is_mirror else 1)
    if isinstance(moved, Mesh):
        _transform_normals_and_tangents(moved, linear, normal_matrix, is_mirror=is_mirror)
        if moved.max_error:
            moved.max_error *= float(np.linalg.norm(linear, -2))  # the smallest scale in any direction
    elif isinstance(moved, Polygons) and isinstance(shape, Polygons):
        moved.anticlockwise ^= is_mirror
        normals = shape.normals
        # A matrix that changes angles would also change which edges are creases.
        if not normals and shape.crease_angle > 0 and not _preserves_angles(linear):
            normals = corner_normals(shape)
        moved.normals = normals and normals._replace(values=_transformed_normals(normals.values, normal_matrix))
    moved.morphs = tuple(m if m.points is None else m._replace(points=m.points @ linear.T) for m in moved.morphs)
    return moved


def _transformed_normals(normals: Rows, matrix: Floats) -> Rows:
    """Transforms and normalises normals. A zero vector stays zero, because it marks a missing normal."""
    result = normals @ matrix
    return np.asarray(result / np.linalg.norm(result, axis=1, keepdims=True).clip(1e-300))


def _transform_normals_and_tangents(mesh: Mesh, linear: Floats, normal_matrix: Floats, *, is_mirror: bool) -> None:
    if is_mirror and mesh.indices.shape[1] == 3:
        mesh.indices = mesh.indices[:, ::-1]
    mesh.normals, normal_offsets = _transformed_directions(
        mesh.normals, [morph.normals for morph in mesh.morphs], normal_matrix
    )
    tangents = None if mesh.tangents is None else mesh.tangents[:, :3]
    tangents, tangent_offsets = _transformed_directions(tangents, [morph.tangents for morph in mesh.morphs], linear.T)
    if mesh.tangents is not None and tangents is not None:
        mesh.tangents = np.column_stack([tangents, mesh.tangents[:, 3] * (-1 if is_mirror else 1)])
    mesh.morphs = tuple(map(Morph, (morph.points for morph in mesh.morphs), normal_offsets, tangent_offsets))


def _transformed_directions(
    vectors: Rows | None, offsets: list[Rows | None], matrix: Floats
) -> tuple[Rows | None, list[Rows | None]]:
    """Transforms and normalises normals or tangents, and transforms their morph target offsets to match.

    Each offset is divided by the same length as its vector.
    """
    if vectors is None:
        return None, offsets
    lengths = np.linalg.norm(vectors @ matrix, axis=1, keepdims=True).clip(1e-300)
    return normalize(vectors @ matrix), [None if offset is None else offset @ matrix / lengths for offset in offsets]


def _preserves_angles(linear: Floats) -> bool:
    squares = linear.T @ linear
    return bool(np.abs(squares - squares[0, 0] * np.eye(3)).max() <= 1e-9 * squares[0, 0])


def morphed(shape: ExplicitShape, weights: Sequence[float]) -> ExplicitShape:
    """Returns a copy of a shape with its morph targets applied at the given weights, and then removed."""
    posed = replace(shape, morphs=())
    for morph, weight in zip(shape.morphs, weights, strict=False):
        if weight and morph.points is not None:
            posed.points = posed.points + weight * morph.points
        if weight and morph.normals is not None and isinstance(posed, Mesh) and posed.normals is not None:
            posed.normals = posed.normals + weight * morph.normals
    if isinstance(posed, Mesh) and posed.normals is not None and any(weights):
        posed.normals = normalize(posed.normals)
    return posed


def skinned(mesh: Mesh, matrices: Floats) -> Mesh:
    """Returns a copy of a mesh that is deformed by linear blend skinning with the (joints, 4, 4) matrices."""
    if mesh.joints is None or mesh.joint_weights is None:
        return mesh
    weights = mesh.joint_weights / np.abs(mesh.joint_weights).sum(axis=1, keepdims=True).clip(1e-30)
    blend = np.zeros((len(mesh.points), 3, 4))
    for joint, weight in zip(mesh.joints.T, weights.T, strict=True):
        blend += weight[:, None, None] * matrices[joint, :3]
    points = np.einsum("nij,nj->ni", blend[..., :3], mesh.points) + blend[..., 3]
    normals = None if mesh.normals is None else normalize(np.einsum("nij,nj->ni", blend[..., :3], mesh.normals))
    indices = mesh.indices
    if len(mesh.triangles) and (np.linalg.det(matrices) < 0).any():  # Mirroring reverses the winding order.
        is_mirrored = np.linalg.det(blend[indices[:, 0], :, :3]) < 0
        indices = np.where(is_mirrored[:, None], indices[:, ::-1], indices)
    return replace(
        mesh, points=points, indices=indices, normals=normals, tangents=None, joints=None, joint_weights=None
    )
