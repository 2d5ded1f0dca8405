"""Builds the index lists of X3D's triangle, quad and line sets (X3D 4, clauses 11 and 32)."""

import numpy as np

from scenec.arrays import Integers
from scenec.scene.geometry import corners_of, strip_triangles
from scenec.spatial.runs import concatenated_ranges
from scenec_plugins.vrml.syntax.elements import Element

_COUNTS = {"TriangleStripSet": "stripCount", "TriangleFanSet": "fanCount", "LineSet": "vertexCount"}
_SIZES = {"TriangleSet": 3, "QuadSet": 4}

SETS = {
    "LineSet",
    *(prefix + kind for prefix in ("", "Indexed") for kind in (*_SIZES, "TriangleStripSet", "TriangleFanSet")),
}


def indices_of_set(element: Element, point_count: int) -> Integers:
    """Returns the vertex indices of an X3D set, such as a TriangleStripSet, in the form of a `coordIndex` field.

    Vertices that are left over after the last whole face are ignored.
    """
    kind = element.type.removeprefix("Indexed")
    is_indexed = kind != element.type
    order = element["index"] if is_indexed else np.arange(point_count)
    if size := _SIZES.get(kind):
        order = order[order >= 0] if order.min(initial=0) < 0 else order  # Some programs end each face with -1.
        return _checked(order[: len(order) // size * size].reshape(-1, size), element, point_count)
    if is_indexed:
        counts = np.diff(np.flatnonzero(np.concatenate([[True], order < 0, [True]]))) - 1
        order = order[order >= 0]
    else:
        counts = element[_COUNTS[kind]].clip(0)
        needed = counts.sum(dtype=float)
        if needed > point_count:
            raise element.error(f"{_COUNTS[kind]} needs {needed:.10g} points, but there are {point_count}")
    if kind == "LineSet":
        return np.insert(order[: counts.sum()], counts.cumsum(), -1)
    return _checked(order[_triangles(counts, is_a_fan="Fan" in kind)], element, point_count)


def _triangles(counts: Integers, *, is_a_fan: bool) -> Integers:
    """Returns the (triangles, 3) vertex indices of consecutive fans or strips that have `counts` vertices each."""
    if not is_a_fan:
        return strip_triangles(counts)
    per_run = (counts - 2).clip(0)
    starts = (counts.cumsum() - counts).repeat(per_run)
    along = concatenated_ranges(per_run)
    return np.column_stack([starts, starts + along + 1, starts + along + 2])


def _checked(faces: Integers, element: Element, point_count: int) -> Integers:
    last = faces.max(initial=-1)
    if last >= point_count:
        raise element.error(f"index refers to point {last}, but the valid range is 0 to {point_count - 1}")
    return corners_of(faces)
