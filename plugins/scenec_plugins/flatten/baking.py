"""Bakes transforms into vertex positions and normals."""

from collections.abc import Hashable

import numpy as np

from scenec import limits
from scenec.arrays import Floats
from scenec.scene import Content, HeightField, Mesh, Node, Polygons, Polylines, Primitive, Scene, Shape
from scenec.scene.geometry import geometry_key, transformed, with_explicit_vertices, without_unused_points
from scenec.scene.operations import check_instance_limit, copy_of
from scenec.spatial import affine


def is_bakeable(item: Content) -> bool:
    """Checks whether an item of a node's content can be replaced by explicit vertices without losing information.

    Text cannot be, and neither can terrain that has no shading from its source file, because it is more than a surface.
    """
    if isinstance(item, HeightField):
        return item.shading is not None
    return isinstance(item, Mesh | Polygons | Polylines) or (isinstance(item, Primitive) and item.form.is_only_geometry)


def unshare(scene: Scene, fixed: dict[Node, str]) -> None:
    """Gives each parent its own copy of a shared node, except where the node or a descendant must not change.

    `fixed` contains the nodes that must not change.
    """
    check_instance_limit(scene)
    copyable: set[Node] = set()
    for node in scene.bottom_up():
        if node not in fixed and copyable.issuperset(node.children):
            copyable.add(node)
    # A fixed parent, or native data, must keep referring to the original node, so every other parent gets a copy.
    used = {other for node in scene.nodes() for other in (*node.held, *(node.children if node in fixed else ()))}
    top = Node(children=scene.roots)
    stack = [top, *scene.held]
    visited = set[Node]()
    while stack:
        node = stack.pop()
        if node not in visited:
            visited.add(node)
            if node not in fixed:
                node.children = [
                    _original_or_copy(child, used) if child in copyable else child for child in node.children
                ]
            stack += *node.children, *node.held
    scene.roots = top.children


def _original_or_copy(node: Node, used: set[Node]) -> Node:
    """Returns a copy of the node if it is already in `used`. Otherwise, adds it to `used` and returns it."""
    if node in used:
        return node.copy()
    used.add(node)
    return node


class Baker:
    """Bakes matrices into shapes. Shapes that share a vertex array and have the same matrix continue to share it."""

    def __init__(self) -> None:
        self._points: dict[tuple[int, bytes], tuple[Floats, object]] = {}
        self._faces: dict[Hashable, Mesh | Polygons | Polylines] = {}
        self._vertex_count = 0

    def baked(self, item: Content, matrix: Floats) -> Content:
        """Returns a copy of a shape with a 4 x 4 matrix applied to its vertices. It must satisfy `is_bakeable`."""
        assert isinstance(item, Shape)
        shape = item if isinstance(item, Mesh | Polygons | Polylines) else self._explicit_geometry(item)
        if not isinstance(shape, Mesh) and len(shape.corners) < len(shape.points):
            shape = without_unused_points(shape)
        key = id(shape.points), matrix.tobytes()
        if key not in self._points:
            self._vertex_count += len(shape.points)
            limits.CELLS.check(3 * self._vertex_count, advice="use the mode `all`")
            self._points[key] = _round_off_noise(affine.apply(matrix, shape.points)), shape.points
        return transformed(shape, matrix, self._points[key][0])

    def _explicit_geometry(self, item: Primitive | HeightField) -> Mesh | Polygons | Polylines:
        """Converts a primitive or a height field to explicit vertices and faces, reusing earlier results."""
        key = geometry_key(item)
        if key not in self._faces:
            self._faces[key] = with_explicit_vertices(item)
        faces = copy_of(self._faces[key])
        faces.material = item.material
        faces.name = item.name
        return faces


def _round_off_noise(points: Floats) -> Floats:
    """Rounds coordinates to 14 significant digits of the largest one, to remove floating-point noise."""
    largest = np.abs(points).max(initial=1e-200)
    return np.asarray(points.round(max(0, 13 - int(np.floor(np.log10(largest))))) + 0.0)
