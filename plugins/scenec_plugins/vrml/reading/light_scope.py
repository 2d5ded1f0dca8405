"""Finds the lights that reach only part of a scene, which the scene model cannot represent."""

from collections.abc import Sequence

from scenec.scene import Light, Node, Shape
from scenec_plugins.vrml.native import LOCAL_LIGHT, NodeSource
from scenec_plugins.vrml.reading.graph import GraphBuilder
from scenec_plugins.vrml.syntax.elements import Element


def mark_local_lights(graph: GraphBuilder, roots: Sequence[Node]) -> None:
    """Records a lost feature on each light that lights only its own group, if some shape is outside that group."""
    local = {node for element, node in graph.uncommon.items() if _is_local_light(element, node)}
    if not local:
        return
    with_shapes = set[Node]()
    for node in graph.nodes.values():  # Children come before their parents.
        if any(isinstance(item, Shape) for item in node.content) or not with_shapes.isdisjoint(node.children):
            with_shapes.add(node)
    siblings = roots if with_shapes else list(local)
    while siblings:  # Each pass descends into the only group that contains every shape.
        local.difference_update(siblings)
        groups = [node for node in siblings if node in with_shapes]
        siblings = groups[0].children if len(groups) == 1 else ()
    for node in local:
        assert isinstance(node.native, NodeSource)
        node.native.losses += (LOCAL_LIGHT,)


def _is_local_light(element: Element, node: Node) -> bool:
    if not any(isinstance(item, Light) for item in node.content):
        return False
    is_global = element["global"] if "global" in element.interface else element.type != "DirectionalLight"
    return not is_global
