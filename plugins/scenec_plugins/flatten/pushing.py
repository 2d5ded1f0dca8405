"""Pushes transforms down through groups, towards the shapes."""

from itertools import groupby

import numpy as np

from scenec.arrays import Floats
from scenec.scene import IDENTITY, Node, Scene, Transform
from scenec.scene.geometry import matrices_of, transforms_of
from scenec_plugins.flatten.baking import Baker, is_bakeable
from scenec_plugins.flatten.usage import NodeUsage


def push_down(scene: Scene, usage: NodeUsage, *, bake: bool) -> None:
    """Moves each transform as close to the shapes as possible. With `bake`, also applies it to their vertices."""
    _PushDown(scene, usage, bake).run()


class _PushDown:
    """Moves the transforms of one scene down towards its shapes, for `push_down`."""

    def __init__(self, scene: Scene, usage: NodeUsage, bake: bool) -> None:
        self._scene = scene
        self._usage = usage
        self._baker = Baker() if bake else None
        self._order = scene.bottom_up()
        self._pushable: set[Node] = set()
        """The nodes that can pass their transform on to a child, or bake it into their content."""
        self._empty: set[Node] = set()
        self._inherited: dict[Node, Floats] = {}
        """The matrix that each unvisited node has received from its parent."""
        self._final: dict[Node, Floats] = {}
        """The new matrix of each node at which a pushed transform stops."""

    def run(self) -> None:
        for node in self._order:
            self._classify(node)
        non_identity = {node: node.transform for node in self._order if node.transform and node.transform != IDENTITY}
        local = dict(zip(non_identity, matrices_of(list(non_identity.values())), strict=True))
        cleared = set()
        for node in reversed(self._order):
            above = self._inherited.pop(node, None)
            matrix = local.get(node) if above is None else above @ local[node] if node in local else above
            if node in self._pushable:
                if node.transform:
                    cleared.add(node)
                original = node.transform if above is None else None
                node.transform = None
                if matrix is not None:
                    self._pass_down(node, matrix, original)
            elif above is not None and matrix is not None:
                self._final[node] = matrix
        matrices = np.array(list(self._final.values())).reshape(-1, 4, 4)
        for node, transform in zip(self._final, transforms_of(matrices), strict=True):
            node.transform = transform
        self._remove_redundant(cleared)

    def _classify(self, node: Node) -> None:
        if node in self._usage.fixed or any(child.reaches_siblings for child in node.children):
            return
        if not (node.transform or node.content) and self._empty.issuperset(node.children):
            self._empty.add(node)
        elif any(map(self._can_absorb, node.children)) or (self._baker and any(map(is_bakeable, node.content))):
            self._pushable.add(node)

    def _can_absorb(self, node: Node) -> bool:
        return self._usage.is_exclusive(node) and (node.transform is not None or node in self._pushable)

    def _pass_down(self, node: Node, matrix: Floats, original: Transform | None) -> None:
        """Moves a node's transform matrix down into its children and its content.

        Children and content that cannot absorb the matrix are wrapped in a new node. That node gets `original` as its
        transform if there is one, so that the file's components are preserved.
        """

        def wrap(children: list[Node]) -> Node:
            new = Node(transform=original or IDENTITY, children=children)
            if not original:
                self._final[new] = matrix
            return new

        def needs_wrapper(child: Node) -> bool:
            return not self._can_absorb(child) and child not in self._empty

        self._inherited |= {child: matrix for child in node.children if self._can_absorb(child)}
        wrapped = list(filter(needs_wrapper, node.children))
        order = node.children
        # Fixed nodes are not reordered, because the order of viewpoints matters.
        if wrapped and not any(child in self._usage.fixed for child in wrapped):
            first = order.index(wrapped[0])
            order = [*order[:first], *wrapped, *(child for child in order[first:] if not needs_wrapper(child))]
        node.children = [
            child
            for is_wrapped, run in groupby(order, needs_wrapper)
            for child in ([wrap(list(run))] if is_wrapped else run)
        ]
        if unbaked := [item for item in node.content if not (self._baker and is_bakeable(item))]:
            node.children.insert(0, wrap([]))
            node.children[0].content = unbaked
            node.children[0].weights = node.weights
        node.content = [self._baker.baked(item, matrix) for item in node.content if self._baker and item not in unbaked]

    def _remove_redundant(self, cleared: set[Node]) -> None:
        """Replaces each node that has lost its transform by its children, unless it has content or must remain."""
        if any(node.skin for node in self._order):  # A skin's joints must keep their common root.
            return
        removable = {
            n for n in cleared if self._usage.is_exclusive(n) and not (n.content or self._usage.must_remain(n))
        }

        def splice(children: list[Node]) -> list[Node]:
            found = []
            stack = children[::-1]
            while stack:
                if (child := stack.pop()) in removable:
                    stack += child.children[::-1]
                else:
                    found.append(child)
            return found

        removable -= {child for node in self._order if node in self._usage.fixed for child in node.children}
        for node in self._order:
            if node not in removable and not removable.isdisjoint(node.children):
                node.children = splice(node.children)
        self._scene.roots = splice(self._scene.roots)
