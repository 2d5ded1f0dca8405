"""Records how often each node is used, and which nodes must not change."""

from collections import Counter
from itertools import chain

from scenec.scene import Node, NodeConstraints, Scene


class NodeUsage:
    """A list of a scene's nodes, with the number of references to each, and which must not change or be removed."""

    def __init__(self, scene: Scene, constraints: NodeConstraints) -> None:
        self.fixed = constraints.fixed
        """The nodes that must not change, each with the reason."""
        self._required = constraints.required
        self.nodes = list(scene.nodes())
        """The nodes, depth first. A node with one parent comes after that parent."""
        self.uses = Counter(chain(scene.roots, scene.held, [child for node in self.nodes for child in node.children]))
        self.uses.update(other for node in self.nodes if node.held for other in node.held)

    def is_exclusive(self, node: Node) -> bool:
        """Checks whether a node has only one parent and may be changed, so that a transform can be moved into it."""
        return self.uses[node] == 1 and node not in self.fixed

    def must_remain(self, node: Node) -> bool:
        """Checks whether removing a node would lose something, even if its transform and children were kept."""
        return bool(node.name) or node in self._required
