"""Finds the skeletons of a scene, even if it has no skin and does not mark its bones."""

from scenec.errors import InputError
from scenec.humanoid.matching import find_roles
from scenec.humanoid.names import SIDES
from scenec.humanoid.tree import JointTree
from scenec.scene import Clip, Motion, Node, Scene

_ENDS = ("head", *(f"{side} {part}" for side in SIDES for part in ("hand", "foot")))


def split_by_skeleton(scene: Scene) -> list[Scene]:
    """Groups a scene's clips by the skeleton that they animate, and returns a scene for each group."""
    clips: dict[tuple[Node, ...], list[Clip]] = {}
    for clip in scene.clips:
        clips.setdefault(tuple(scene.of_clip(clip).roots), []).append(clip)
    return [Scene(list(roots), group) for roots, group in clips.items()]


def mark_skeleton(scene: Scene) -> None:
    """Marks a humanoid's root node as a bone, if the animated nodes and their descendants do not cover the whole body.

    The root is the lowest ancestor of an animated node that has the most of a head, hands and feet below it.
    """
    nodes = scene.bottom_up()
    if any(node.is_bone or node.skin for node in nodes):
        return
    animated = {channel.node for clip in scene.clips for channel in clip.channels if channel.property != "weights"}
    most = _count_ends(scene)
    root: Node | None = None
    ancestors = set(animated)
    for node in nodes:
        if most < len(_ENDS) and not ancestors.isdisjoint(node.children):
            ancestors.add(node)
            if len(node.children) > 1 and node not in animated:
                node.is_bone = True
                if (count := _count_ends(scene)) > most:
                    most, root = count, node
                node.is_bone = False
    if root:
        root.is_bone = True


def _count_ends(scene: Scene) -> int:
    """Counts the head, hands and feet that a scene's skeleton has. An invalid skeleton has none."""
    try:
        rest = Motion.of(scene)
    except InputError:
        return 0
    return len(find_roles(rest, JointTree(rest.parents), {}).keys() & _ENDS)
