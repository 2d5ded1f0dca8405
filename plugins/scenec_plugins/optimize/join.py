"""Implements the `join` pass."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from scenec import limits
from scenec.arrays import Floats
from scenec.scene import IDENTITY, Material, Mesh, Node, Scene, Shape, Transform
from scenec.scene.geometry import concatenated, geometry_key, transformed, vertex_layout, without_unused_points
from scenec.stages import Context
from scenec_plugins.optimize.editable import (
    NATIVE_DATA,
    has_native_data,
    is_pinned,
    mesh_of,
    needed_nodes,
    reason_to_skip,
    settings_of,
)
from scenec_plugins.optimize.options import KeepOptions
from scenec_plugins.optimize.stats import PassStats

_MAX_COPIED_VERTICES = 30  # Copies of a mesh this small compress to no more than the nodes needed to instance it.
_INSTANCED = "instanced"

Matrix = Floats | None
"""A 4 x 4 matrix, or None for the identity."""


class _Subtree(NamedTuple):
    """The shapes below a node, and the nodes below it that must remain, each with its matrix relative to that node."""

    shapes: list[tuple[Shape, Matrix]]
    nodes: list[tuple[Node, Matrix]]


def apply_join(scene: Scene, options: KeepOptions, stats: PassStats, context: Context) -> None:
    """Merges the shapes that share a material, under their nearest ancestor that has a name or must remain."""
    needed = needed_nodes(scene, options.keep, context)
    join_under(scene, {node: "named" for node in scene.nodes() if node.name} | needed, stats)


def join_under(scene: Scene, needed: dict[Node, str], stats: PassStats) -> None:
    """Merges the shapes below each node in `needed`, and removes all other nodes except instances of large meshes."""
    _Joiner(scene, needed, stats).run()


class _Joiner:
    """Merges the shapes of one scene, for `join_under`."""

    def __init__(self, scene: Scene, needed: dict[Node, str], stats: PassStats) -> None:
        self._scene = scene
        self._stats = stats
        self._shapes = scene.content()  # Keeps the arrays alive, because the cache keys contain their ids.
        self._mesh_cache: dict[Hashable, Mesh] = {}
        self._material = _common_materials({item.material for item in self._shapes if isinstance(item, Shape)})
        self._vertex_count = 0
        self._nodes = scene.bottom_up()
        self._shape_uses = Counter(
            geometry_key(item) for node in self._nodes for item in node.content if isinstance(item, Shape)
        )
        self._retained = self._too_large_to_copy(needed) | needed

    def run(self) -> None:
        top = Node(children=self._scene.roots)
        tops = {top, *self._scene.held}
        for node in (*self._nodes, top):
            if node in tops or node in self._retained:
                self._join_under(node)
            if node in self._retained:
                self._stats.skip(node, self._retained[node])
        self._scene.roots = [Node(content=top.content), *top.children] if top.content else top.children

    def _too_large_to_copy(self, needed: dict[Node, str]) -> dict[Node, str]:
        """Returns the shared nodes that have too many vertices to duplicate, each with the reason to report."""
        uses = Counter([*self._scene.roots, *(child for node in self._nodes for child in node.children)])
        shared = [node for node, count in uses.items() if count > 1]
        sizes: dict[Node, int] = {}
        for node in Scene(shared).bottom_up():
            size = sum(len(self._mesh(item).points) if not reason_to_skip(item) else 0 for item in _shapes(node))
            sizes[node] = size + sum(sizes[child] for child in node.children if child not in needed)
        return {node: _INSTANCED for node in shared if sizes[node] > _MAX_COPIED_VERTICES}

    def _join_under(self, node: Node) -> None:
        if node.rule:  # The children of a switch or an LOD are alternatives, so each is merged separately.
            node.children = [self._join_child(child) for child in node.children]
            return
        if is_pinned(node):
            self._join_under_pinned(node)
            return
        subtree = self._collect(node.children)
        # Shapes added to this node would be skinned or morphed too.
        if node.skin or any(getattr(item, "morphs", ()) for item in node.content):
            content, children = self._merge(subtree)
            node.children = [Node(content=[*content]), *children] if content else children
            return
        subtree.shapes[:0] = [(item, None) for item in _shapes(node)]
        content, node.children = self._merge(subtree)
        node.content = [*content, *(item for item in node.content if not isinstance(item, Shape))]

    def _join_under_pinned(self, node: Node) -> None:
        """Merges the shapes below a node whose children must keep their number and order, such as a ROUTE's target.

        The first removable child receives the merged content, and the other removable children become empty.
        """
        removable = [child for child in node.children if child not in self._retained]
        if removable:
            content, children = self._merge(self._collect(removable))
            replacements = iter([Node(children=children, content=[*content])])
            node.children = [
                child if child in self._retained else next(replacements, Node()) for child in node.children
            ]

    def _join_child(self, child: Node) -> Node:
        """Returns a node with the merged shapes of a child's subtree, or the child itself if it must remain."""
        if child in self._retained:
            return child
        content, children = self._merge(self._collect([child]))
        return Node(children=children, content=[*content])

    def _collect(self, children: Sequence[Node]) -> _Subtree:
        """Collects the shapes in the given subtrees, stopping at nodes that must remain."""
        subtree = _Subtree([], [])
        stack: list[tuple[Node, Matrix]] = [(child, None) for child in reversed(children)]
        while stack:
            node, matrix = stack.pop()
            if node in self._retained:
                subtree.nodes.append((node, matrix))
                continue
            if node.transform not in (None, IDENTITY):
                matrix = node.matrix if matrix is None else matrix @ node.matrix
            subtree.shapes.extend((item, matrix) for item in _shapes(node))
            stack += [(child, matrix) for child in reversed(node.children)]
        return subtree

    def _merge(self, subtree: _Subtree) -> tuple[list[Shape], list[Node]]:
        """Merges a subtree's shapes by material, and returns the new content and children for the subtree's root."""
        groups: defaultdict[Hashable, list[tuple[Shape, Matrix]]] = defaultdict(list)
        separate: defaultdict[bytes, list[tuple[Shape, Matrix]]] = defaultdict(list)
        for shape, matrix in subtree.shapes:
            if reason := self._reason_to_skip(shape):
                self._stats.skip(shape, reason)
                separate[_bytes(matrix)].append((shape, matrix))
            else:
                groups[self._material[shape.material], vertex_layout(self._mesh(shape))].append((shape, matrix))
        content = [*map(self._merge_group, groups.values()), *(shape for shape, _ in separate.pop(b"", ()))]
        children = [
            Node("", _transform(group[0][1]), content=[shape for shape, _ in group]) for group in separate.values()
        ]
        # The nodes stay in order, because that determines which viewpoint is the first.
        for key, run in groupby(subtree.nodes, lambda pair: _bytes(pair[1])):
            nodes, matrices = zip(*run, strict=True)
            children += [Node("", _transform(matrices[0]), list(nodes))] if key else nodes
        return content, children

    def _reason_to_skip(self, shape: Shape) -> str:
        if reason := reason_to_skip(shape):
            return reason
        if self._shape_uses[geometry_key(shape)] > 1 and len(self._mesh(shape).points) > _MAX_COPIED_VERTICES:
            return _INSTANCED
        if shape.material.blending == "blend":  # Viewers sort whole meshes by depth before they blend them.
            return "transparent"
        if shape.material.thickness:
            return "with a material thickness in local units"
        return (
            NATIVE_DATA if has_native_data(shape) or settings_of(shape) or self._mesh(shape).joints is not None else ""
        )

    def _mesh(self, shape: Shape) -> Mesh:
        key = geometry_key(shape), bool(shape.material.maps)
        if key not in self._mesh_cache:
            self._mesh_cache[key] = without_unused_points(mesh_of(shape))
        return self._mesh_cache[key]

    def _merge_group(self, shapes: list[tuple[Shape, Matrix]]) -> Shape:
        (first, first_matrix), *others = shapes
        if not others and first_matrix is None:
            return first
        self._vertex_count += sum(len(self._mesh(shape).points) for shape, _ in shapes)
        limits.CELLS.check(3 * self._vertex_count)
        return replace(
            concatenated([self._transformed_mesh(*pair) for pair in shapes]), name="" if others else first.name
        )

    def _transformed_mesh(self, shape: Shape, matrix: Matrix) -> Mesh:
        """Returns a shape as a mesh, with its matrix and any removed UV transform applied to the vertices."""
        mesh = replace(self._mesh(shape), material=self._material[shape.material])
        if mesh.material != shape.material and mesh.texture_coordinates is not None:
            mesh.texture_coordinates = next(iter(shape.material.maps.values())).transformed(mesh.texture_coordinates)
        return mesh if matrix is None else transformed(mesh, matrix)


def _shapes(node: Node) -> list[Shape]:
    return [item for item in node.content if isinstance(item, Shape)]


def _common_materials(materials: set[Material]) -> dict[Material, Material]:
    """Maps materials that differ only in their UV transform to one without it, and every other material to itself."""
    plain = {material: _without_uv_transform(material) for material in materials}
    counts = Counter(plain.values())
    return {material: common if counts[common] > 1 else material for material, common in plain.items()}


def _without_uv_transform(material: Material) -> Material:
    """Returns a material without its UV transform, if all its maps use the first UV set and the same transform.

    That transform can be applied to the texture coordinates instead, so that more shapes can be merged.
    """
    transforms = {(texture_map.uv_set, texture_map.transform) for texture_map in material.maps.values()}
    if len(transforms) != 1 or transforms.pop()[0]:
        return material
    return replace(
        material.with_maps({name: replace(texture_map, transform=None) for name, texture_map in material.maps.items()}),
        name="",
    )


def _bytes(matrix: Matrix) -> bytes:
    return b"" if matrix is None else matrix.tobytes()


def _transform(matrix: Matrix) -> Transform | None:
    return None if matrix is None else Transform.from_matrix(matrix)
