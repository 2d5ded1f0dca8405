"""Drops the points that a shape does not use. Thousands of parts may index one list, and none should copy it all."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from scenec.scene.model.mesh import Integers, Mesh, Morph
from scenec.scene.model.polygons import Attribute, Polygons, Polylines

Listed = TypeVar("Listed", bound=Mesh | Polygons | Polylines)

_MESH_TABLES = ("normals", "colors", "texture_coordinates", "tangents", "joints", "joint_weights")


def without_unused_points(shape: Listed) -> Listed:
    """The shape with only the points and attribute values that it uses; the same object if it uses all its points."""
    used, indices = renumber(shape.indices if isinstance(shape, Mesh) else shape.corners, len(shape.points))
    if len(used) == len(shape.points):
        return shape
    morphs = tuple(Morph(*(None if rows is None else rows[used] for rows in morph)) for morph in shape.morphs)
    compact = replace(shape, points=shape.points[used], morphs=morphs)
    if not isinstance(compact, Polylines) and compact.point_data:
        compact.point_data = {name: values[used] for name, values in compact.point_data.items()}
    if isinstance(compact, Mesh):
        compact.indices = indices
        compact.other_uv_sets = tuple(rows[used] for rows in compact.other_uv_sets)
        for name in _MESH_TABLES:
            rows = getattr(shape, name)
            setattr(compact, name, None if rows is None else rows[used])
        return compact
    compact.corners = indices
    for name, attribute in vars(shape).items():
        if isinstance(attribute, Attribute) and not attribute.by_face:
            setattr(compact, name, _compact_attribute(attribute, used))
    return compact


def _compact_attribute(attribute: Attribute, used_points: Integers) -> Attribute:
    if attribute.indices is None:
        return Attribute(attribute.values.take(used_points, axis=0, mode="clip"))
    count = len(attribute.values)
    used, indices = renumber(attribute.indices.clip(max=count - 1), count)
    return Attribute(attribute.values[used], indices)


def renumber(indices: Integers, count: int) -> tuple[Integers, Integers]:
    """Which of `count` rows the indices use, and the indices into those alone. A negative index becomes -1."""
    is_index = indices >= 0
    if count > 4 * indices.size:  # Sorting them is quicker than a table of all the rows.
        used = np.unique(indices[is_index])
        return used, np.where(is_index, used.searchsorted(indices), -1)
    is_used = np.zeros(count, bool)
    is_used[indices[is_index]] = True
    if is_used.all():
        return np.arange(count), indices
    return np.flatnonzero(is_used), np.where(is_index, (is_used.cumsum() - 1)[indices.clip(0)], -1)
