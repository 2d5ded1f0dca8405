"""Tessellates many small shapes in batches. A CAD part has thousands, and NumPy's call overhead would dominate."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from scenec.scene.geometry.polygon_meshes import polygons_mesh
from scenec.scene.model.mesh import Mesh
from scenec.scene.model.polygons import Polygons

_MAX_CORNERS = 2000
_BATCH_SIZE = 50  # A batch must stay below the size at which flat normals are omitted.
_SEPARATOR = np.array([-1])


def tessellate_small(shapes: Iterable[Polygons]) -> Iterator[tuple[Polygons, Mesh]]:
    """Yields each small, convex shape that has no attributes, with the mesh that `tessellate` would return for it.

    Other shapes are skipped, and so is a shape that would be alone in its batch.
    """
    groups = defaultdict(list)
    for shape in filter(_can_batch, shapes):
        groups[shape.crease_angle, shape.anticlockwise, shape.points.dtype].append(shape)
    for group in groups.values():
        for start in range(0, len(group) - 1, _BATCH_SIZE):
            yield from _tessellate_batch(group[start : start + _BATCH_SIZE])


def _can_batch(shape: Polygons) -> bool:
    has_attributes = shape.colors or shape.normals or shape.texture_coordinates or shape.morphs or shape.point_data
    return shape.convex and not has_attributes and 0 < len(shape.points) <= len(shape.corners) <= _MAX_CORNERS


def _tessellate_batch(shapes: list[Polygons]) -> Iterator[tuple[Polygons, Mesh]]:
    """Concatenates shapes, tessellates them in one call, and yields each shape with its part of the result.

    Vertices and faces keep their order, so each part is a slice.
    """
    numbers = np.arange(len(shapes) + 1)
    counts = np.array([len(shape.points) for shape in shapes])
    corners = np.concatenate([run for shape in shapes for run in (shape.corners, _SEPARATOR)])
    offsets = (counts.cumsum() - counts).repeat([len(shape.corners) + 1 for shape in shapes])
    joined = replace(
        shapes[0],
        points=np.concatenate([shape.points for shape in shapes]),
        corners=np.where(corners < 0, -1, corners + offsets),
        point_data={"owner": numbers[:-1].repeat(counts)},
    )
    combined = polygons_mesh(joined, shaded=True)
    if combined.normals is None or combined.point_data is None:  # No shape has a face.
        return
    owners = combined.point_data["owner"]
    point_spans = pairwise(owners.searchsorted(numbers).tolist())
    triangle_spans = pairwise(owners[combined.indices[:, 0]].searchsorted(numbers).tolist())
    for shape, (start, stop), (first, last) in zip(shapes, point_spans, triangle_spans, strict=True):
        if start < stop:
            parts = combined.points[start:stop], combined.indices[first:last] - start, combined.normals[start:stop]
            yield shape, Mesh(*parts, material=shape.material, name=shape.name)
