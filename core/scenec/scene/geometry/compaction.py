"""Removes a shape's unused vertices. Thousands of shapes may index one vertex array, and none should copy all of it."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from scenec.arrays import Integers
from scenec.scene.model.mesh import Mesh, Morph
from scenec.scene.model.polygons import Attribute, Polygons, Polylines

ExplicitShape = TypeVar("ExplicitShape", bound=Mesh | Polygons | Polylines)

_MESH_TABLES = ("normals", "colors", "texture_coordinates", "tangents", "joints", "joint_weights")


def without_unused_points(shape: ExplicitShape) -> ExplicitShape:
    """Returns a shape without its unused vertices and attribute values, or the same object if it uses every vertex."""
    used, indices = renumber(shape.indices if isinstance(shape, Mesh) else shape.corners, len(shape.points))
    if len(used) == len(shape.points):
        return shape
    compact = with_points(shape, used)
    if isinstance(compact, Mesh):
        compact.indices = indices
        return compact
    compact.corners = indices
    for name, attribute in vars(shape).items():
        if isinstance(attribute, Attribute) and not attribute.by_face:
            setattr(compact, name, _compact_attribute(attribute, used))
    return compact


def with_points(shape: ExplicitShape, rows: Integers) -> ExplicitShape:
    """Returns a copy of a shape with only the vertices `rows` and their attributes.

    The caller must update the indices.
    """
    morphs = tuple(Morph(*(None if table is None else table[rows] for table in morph)) for morph in shape.morphs)
    copy = replace(shape, points=shape.points[rows], morphs=morphs)
    if not isinstance(copy, Polylines) and copy.point_data:
        copy.point_data = {name: values[rows] for name, values in copy.point_data.items()}
    if isinstance(copy, Mesh):
        copy.native = copy.native and copy.native.with_points(rows)
        copy.other_uv_sets = tuple(table[rows] for table in copy.other_uv_sets)
        for name in _MESH_TABLES:
            table = getattr(shape, name)
            setattr(copy, name, None if table is None else table[rows])
    return copy


def point_tables(mesh: Mesh) -> list[np.ndarray]:
    """Lists all arrays of a mesh that have one row for each vertex."""
    named = (mesh.points, *(getattr(mesh, name) for name in _MESH_TABLES))
    morphs = (table for morph in mesh.morphs for table in morph)
    others = (
        *mesh.other_uv_sets,
        *(mesh.point_data or {}).values(),
        *(mesh.native.point_tables if mesh.native else ()),
    )
    return [table for table in (*named, *morphs, *others) if table is not None and len(table) == len(mesh.points)]


def _compact_attribute(attribute: Attribute, used_points: Integers) -> Attribute:
    if attribute.indices is None:
        return Attribute(attribute.values.take(used_points, axis=0, mode="clip"))
    count = len(attribute.values)
    used, indices = renumber(attribute.indices.clip(max=count - 1), count)
    return Attribute(attribute.values[used], indices)


def renumber(indices: Integers, count: int) -> tuple[Integers, Integers]:
    """Compacts indices into an array of `count` rows: returns the rows in use, and new indices into only those.

    A negative index becomes -1.
    """
    is_index = indices >= 0
    if count > 4 * indices.size:  # Sorting a few indices is faster than a lookup table of all the rows.
        used = np.unique(indices[is_index])
        return used, np.where(is_index, used.searchsorted(indices), -1)
    is_used = np.zeros(count, bool)
    is_used[indices[is_index]] = True
    if is_used.all():
        return np.arange(count), indices
    return np.flatnonzero(is_used), np.where(is_index, (is_used.cumsum() - 1)[indices.clip(0)], -1)
