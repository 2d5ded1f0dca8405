"""Which nodes may change."""

from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import chain

from scenec.errors import quoted, suggestion
from scenec.scene import Clip, Node, Scene
from scenec.stages import Context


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
    for pattern in keep:
        named = [node for node in nodes if node.name and (node.name == pattern or fnmatchcase(node.name, pattern))]
        if not named:
            hint = suggestion(pattern, {node.name for node in nodes if node.name})
            context.warn(f"`keep` finds no node named {quoted(pattern)}" + (f"; {hint}" if hint.endswith("?") else ""))
        reasons |= dict.fromkeys(named, "kept by name")
    return reasons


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
