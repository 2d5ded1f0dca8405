"""Merges chains of transforms, in which each transform's only child is another transform."""

import numpy as np

from scenec.scene import IDENTITY, Node
from scenec.scene.geometry import matrices_of, transforms_of
from scenec_plugins.flatten.usage import NodeUsage


def merge_chains(usage: NodeUsage) -> None:
    """Replaces each chain of nested transforms in a scene by their product, in place."""
    chains = []
    merged = set[Node]()
    for node in usage.nodes:
        if node.transform and node not in merged and node not in usage.fixed:
            chain = _chain(node, usage)
            if len(chain) > 1:
                merged.update(chain)
                chains.append(chain)
    if not chains:
        return
    matrices = matrices_of([node.transform or IDENTITY for chain in chains for node in chain])
    lengths = np.array([len(chain) for chain in chains])
    starts = np.cumsum(lengths) - lengths
    active = np.arange(len(chains))
    products = matrices[starts]
    for depth in range(1, lengths.max()):
        active = active[lengths[active] > depth]
        products[active] @= matrices[starts[active] + depth]
    for chain, transform in zip(chains, transforms_of(products), strict=True):
        non_identity = [node.transform for node in chain if node.transform != IDENTITY]
        chain[0].transform = non_identity[0] if len(non_identity) == 1 else transform
        _collapse(chain, usage)


def _chain(node: Node, usage: NodeUsage) -> list[Node]:
    """Returns the longest chain of mergeable transforms that starts at a node."""
    chain = [node]
    while len(node.children) == 1 and not node.content:
        (node,) = node.children
        if not (node.transform and usage.is_exclusive(node)):
            break
        chain.append(node)
    return chain


def _collapse(chain: list[Node], usage: NodeUsage) -> None:
    """Removes the inner nodes of a chain of nested transforms, after the outermost has been given their product.

    The outermost name goes to the remaining transform. Inner nodes that must remain, such as other named ones, become
    plain groups.
    """
    top = chain[0]
    last = chain[-1]
    children = last.children
    tail = top
    for node in chain[1:]:
        if tail is top and not top.name:
            top.name = node.name
            node.name = ""
        if usage.must_remain(node):
            node.transform = None
            tail.children = [node]
            tail = node
    tail.children = children
    tail.content = last.content
    tail.weights = last.weights
