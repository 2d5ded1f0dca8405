"""Which nodes may change."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from scenec.scene import Clip, Node, Scene
from scenec.stages import Context, nodes_named


def reasons_to_stay(nodes: list[Node], clips: list[Clip], keep: Sequence[str], context: Context) -> dict[Node, str]:
    """For each node that must stay as it is, why."""
    reasons = {}
    skins = []
    for node in nodes:
        if node.is_bone or node.pinned or node.rule:
            reasons[node] = "a joint" if node.is_bone else node.pinned or "chooses or turns its children"
        if node.skin:
            reasons[node] = "skinned"
            skins.append(node.skin)
    reasons |= {joint: "a joint" for skin in skins for joint in (*skin.joints, skin.root) if joint}
    reasons |= {channel.node: "animated" for clip in clips for channel in clip.channels}
    return reasons | dict.fromkeys(nodes_named(nodes, keep, "keep", context), "kept by name")


class Roles:
    """The nodes of a scene as it is now: how often each is used, and which must stay."""

    def __init__(self, scene: Scene, reasons: dict[Node, str]) -> None:
        self.reasons = reasons
        self.nodes = list(scene.nodes())
        """Each comes before those that stand under it alone."""
        self.uses = Counter(chain(scene.roots, scene.held, [child for node in self.nodes for child in node.children]))
        self.uses.update(other for node in self.nodes if node.held for other in node.held)

    def is_private(self, node: Node) -> bool:
        """Whether its one parent may change its frame."""
        return self.uses[node] == 1 and node not in self.reasons


def has_more_than_a_frame(node: Node) -> bool:
    """Whether something would be lost with the node, even if its transform and its children lived on."""
    return bool(node.name or (node.native and node.native.features))
