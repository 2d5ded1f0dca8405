"""Simplifies a scene's hierarchy to the nodes that the viewer lists as parts."""

from collections import Counter

from scenec.scene import Node, Scene


def simplify_outline(scene: Scene) -> None:
    """Removes non-spatial nodes, such as timers, and replaces each node that only wraps one child with that child.

    The removed nodes stay in the scene as held nodes, so that what the viewer cannot show is still counted.
    """
    nodes = scene.bottom_up()
    needed = {channel.node for clip in scene.clips for channel in clip.channels}
    needed.update(joint for node in nodes if node.skin for joint in (*node.skin.joints, node.skin.root) if joint)
    parent_counts = Counter(child for node in nodes for child in node.children)
    replacements: dict[Node, list[Node]] = {}

    def replaced(children: list[Node]) -> list[Node]:
        return [new for child in children for new in replacements.get(child, [child])]

    for node in nodes:
        if node.rule:  # A rule chooses a child by its index, so no child may be removed.
            node.children = [(replaced([child]) or [child])[0] for child in node.children]
        else:
            node.children = replaced(node.children)
        if node.transform and any(node.transform.center):
            node.properties = {"Centre of rotation": list(node.transform.center), **(node.properties or {})}
        if node.transform or node.content or node.rule or not node.visible or node in needed:
            continue
        if node.structure and not node.children:
            replacements[node] = []
        elif node.wraps_child and len(node.children) == 1 and parent_counts[node.children[0]] == 1:
            (child,) = replacements[node] = node.children
            parent_counts[child] = parent_counts[node]
            child.name = node.name or child.name
            child.properties = {**(child.properties or {}), **(node.properties or {})}
    scene.roots = replaced(scene.roots)
    if replacements:
        scene.held = [*scene.held, Node(held=tuple(replacements))]
