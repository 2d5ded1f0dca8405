"""Decides which nodes a pass must leave in place."""

from collections.abc import Iterable
from typing import NamedTuple

from scenec.scene.graph import Scene
from scenec.scene.model.node import Node, Shape

_NATIVE_DATA = "with format-specific data or behaviour"


class NodeConstraints(NamedTuple):
    """The nodes that a pass must keep, each with a reason for the pass's report."""

    fixed: dict[Node, str]
    """Nodes whose transform must not change, and whose children must keep their frame."""
    required: dict[Node, str]
    """Nodes that must stay in the scene, although their transform may be merged into another. It includes `fixed`."""


def node_constraints(scene: Scene, keep: Iterable[Node] = (), *, keep_structure: bool = False) -> NodeConstraints:
    """Finds the nodes that a pass must not move or remove, because something else in the scene depends on them.

    That may be an animation, a skin, a camera, a light or format-specific behaviour.

    Args:
        scene: The scene that a pass is about to restructure.
        keep: Further nodes to leave in place, such as those that the user named.
        keep_structure: Whether to keep nodes that only give a file its structure, such as Inlines and PROTO instances.

    Returns:
        The nodes that must not be moved and those that must not be removed, each with the reason.

    Example:
        ```python
        from scenec.scene import node_constraints
        from scenec.testing import cube, moving

        scene = moving(cube())
        assert node_constraints(scene).fixed == {scene.roots[0]: "animated"}
        ```
    """
    nodes = list(scene.nodes())
    fixed: dict[Node, str] = {}
    required: dict[Node, str] = {}
    skins = set()
    for node in nodes:
        if node.skin:
            skins.add(node.skin)
        if reason := _reason_to_fix(node) or (keep_structure and node.structure):
            fixed[node] = reason
        elif reason := _reason_to_keep(node):
            required[node] = reason
        if node.held and (node.pinned or keep_structure or not node.structure):
            required |= dict.fromkeys(node.held, "referenced")
    joints = {joint for skin in skins for joint in (*skin.joints, skin.root) if joint}
    if joints:  # glTF requires a common root for a skin's joints.
        required |= {node: "above joints" for node in nodes if not joints.isdisjoint(node.children)}
    fixed |= dict.fromkeys(joints, "joints")
    fixed |= {channel.node: "animated" for clip in scene.clips for channel in clip.channels}
    fixed |= dict.fromkeys(keep, "kept by name")
    return NodeConstraints(fixed, required | fixed)


def _reason_to_fix(node: Node) -> str:
    """Returns the reason why a node's transform must not change, or an empty string."""
    if node.skin:
        return "skinned"
    if node.is_bone or node.human_bone:
        return "joints"
    if node.rule:
        return "switches, levels of detail or billboards"
    return node.pinned or ("" if node.visible else "hidden")


def _reason_to_keep(node: Node) -> str:
    """Returns the reason why a node must not be removed, or an empty string."""
    if node.locks_content or node.properties or (node.native and node.native.features):
        return _NATIVE_DATA
    for item in node.content:
        if not isinstance(item, Shape):
            return "cameras and lights"
        if item.native and item.native.settings is not None:
            return _NATIVE_DATA
        if getattr(item, "morphs", ()):
            return "with morph targets"
    for child in node.children:
        if child.reaches_siblings:
            return "limiting the scope of a light or a sensor"
    return ""
