"""Builds shapes from faces whose normals, colours and texture coordinates are indexed separately from positions."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scenec import limits
from scenec.arrays import Integers, Rows
from scenec.importing.skins import Influences
from scenec.scene import Attribute, Mesh, Morph, Polygons
from scenec.scene.geometry.faces import Faces
from scenec.scene.geometry.normals import smooth_normals
from scenec.spatial.rows import distinct_rows


class Vertices(NamedTuple):
    """A model's vertex positions, with the joint weights and morph targets that deform them."""

    points: Rows
    influences: Influences | None = None
    morphs: tuple[Morph, ...] = ()
    morph_names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Corners:
    """The attributes of corners, with one row for each. A corner is one use of a vertex by a face or a line."""

    vertices: Integers
    """The indices into `Vertices.points`."""
    normals: Rows | None = None
    colors: Rows | None = None
    uv_sets: tuple[Rows, ...] = ()
    """The texture coordinates, with their origin at the bottom left of the image."""

    def take(self, rows: Integers) -> "Corners":
        """Returns the attributes of only the corners whose indices are `rows`."""
        normals, colors = (None if table is None else table.take(rows, 0) for table in (self.normals, self.colors))
        return Corners(self.vertices[rows], normals, colors, tuple(uvs.take(rows, 0) for uvs in self.uv_sets))


def faces_shape(vertices: Vertices, corners: Corners, sizes: Integers) -> Mesh | Polygons:
    """Builds a shape from consecutive faces, which have `sizes` vertices each and may be concave.

    Faces other than triangles are kept as `Polygons`, unless the shape has data that only a `Mesh` supports.
    """
    needs_mesh = vertices.influences or vertices.morphs or len(corners.uv_sets) > 1
    if needs_mesh or (sizes == 3).all():
        faces = Faces(sizes, np.arange(len(sizes)), np.ones(len(corners.vertices), bool), corners.vertices)
        return indexed_mesh(vertices, corners, faces.triangles(vertices.points))
    distinct, numbers = _distinct(corners)
    ends = sizes.cumsum()
    indices = np.insert(numbers, ends, -1)
    used, positions = np.unique(distinct.vertices, return_inverse=True)
    tables = _colors(distinct.colors), _finite(distinct.normals), next(map(_from_top_left, distinct.uv_sets), None)
    colors, normals, uvs = (None if table is None else Attribute(table, indices) for table in tables)
    return Polygons(vertices.points[used], np.insert(positions[numbers], ends, -1), colors, normals, uvs, convex=False)


def indexed_mesh(vertices: Vertices, corners: Corners, cells: Integers) -> Mesh:
    """Builds an indexed mesh, in which face corners share a vertex if they have the same vertex index and attributes.

    `cells` has the (m, 3), (m, 2) or (m, 1) rows of `corners` that form triangles, lines or points.
    """
    distinct, numbers = _distinct(corners)
    used = distinct.vertices
    limits.GENERATED.check(len(used) * len(vertices.morphs))
    mesh = Mesh(vertices.points.take(used, 0), numbers[cells], colors=_colors(distinct.colors))
    if distinct.uv_sets:
        mesh.texture_coordinates, *others = map(_from_top_left, distinct.uv_sets)
        mesh.other_uv_sets = tuple(others)
    if vertices.influences:
        mesh.joints = vertices.influences.joints.take(used, 0)
        mesh.joint_weights = vertices.influences.weights.take(used, 0)
    if cells.shape[1] == 3 and (normals := _finite(distinct.normals)) is not None:
        lengths = np.linalg.norm(normals, axis=1, keepdims=True)
        fallback = np.empty_like(normals) if lengths.all() else smooth_normals(mesh)
        mesh.normals = np.divide(normals, lengths, out=fallback, where=lengths > 0)
    mesh.morphs = tuple(
        Morph(*(None if part is None else part.take(used, 0) for part in morph[: 1 if mesh.normals is None else 2]))
        for morph in vertices.morphs
    )
    mesh.morph_names = vertices.morph_names
    return mesh


def _distinct(corners: Corners) -> tuple[Corners, Integers]:
    """Deduplicates face corners, and returns the distinct ones with the new index of each original corner."""
    tables = [table for table in (corners.normals, corners.colors, *corners.uv_sets) if table is not None]
    # Most uses of a vertex agree with each other, so only those that differ from its last use need sorting.
    rows = np.arange(len(corners.vertices))
    last_use = np.empty(corners.vertices.max(initial=0) + 1, np.intp)
    last_use[corners.vertices] = rows
    equal_row = last_use[corners.vertices]
    differs = np.zeros(len(rows), bool)
    for table in tables:
        for column in (table != table.take(equal_row, 0)).T:
            differs |= column
    if len(others := np.flatnonzero(differs)):
        firsts, groups = distinct_rows([table.take(others, 0) for table in (corners.vertices, *tables)])
        equal_row[others] = others[firsts][groups]
    is_kept = np.zeros(len(rows), bool)
    is_kept[equal_row] = True
    return corners.take(np.flatnonzero(is_kept)), (is_kept.cumsum(dtype=np.int32) - 1)[equal_row]


def _finite(table: Rows | None) -> Rows | None:
    """Replaces NaN and infinity in normals with 0. Some programs write such normals for faces that have no area."""
    return None if table is None else np.where(np.isfinite(table), table, 0)


def _from_top_left(uvs: Rows) -> Rows:
    flipped = np.where(np.isfinite(uvs), uvs, 0)
    flipped[:, 1] = 1 - flipped[:, 1]
    return flipped


def _colors(table: Rows | None) -> Rows | None:
    """Returns vertex colours in the range from 0 to 1. Some exporters write them from 0 to 255."""
    if (colors := _finite(table)) is None:
        return None
    is_bytes = colors.max(initial=0) > 2 and not (colors % 1).any()
    return np.asarray((colors / 255 if is_bytes else colors).clip(0, 1))
