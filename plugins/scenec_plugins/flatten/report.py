"""Reports how many transforms `flatten` removed, and why the others remain."""

from collections import Counter

from scenec.scene import Camera, Light, Node
from scenec_plugins.flatten.usage import NodeUsage


def count_transforms(nodes: list[Node]) -> int:
    """Counts the nodes that would be written as Transform nodes in a file."""
    return sum(map(_is_a_transform, nodes))


def report(usage: NodeUsage, before: int) -> str:
    """Returns the line that reports how many transforms `flatten` removed out of `before`, and why the rest remain."""
    reasons = Counter(_reason(node, usage) for node in usage.nodes if _is_a_transform(node))
    after = reasons.total()
    if after <= before:
        change = f"removed {before - after:,} of {before:,} Transforms"
    else:
        change = f"splitting groups added {after - before:,} Transforms to the original {before:,}"
    why = "; ".join(f"{count:,} {reason}" for reason, count in reasons.most_common())
    return f"flatten: {change}, leaving {after:,}" + (f" ({why})" if why else "")


def _is_a_transform(node: Node) -> bool:
    """Checks whether a node has a transform, other than one that only positions a light or a camera."""
    is_camera_or_light = (
        node.pinned and not node.children and all(isinstance(item, Camera | Light) for item in node.content)
    )
    return node.transform is not None and not (is_camera_or_light and node.content)


def _reason(node: Node, usage: NodeUsage) -> str:
    if node in usage.fixed:
        return usage.fixed[node]
    if usage.uses[node] > 1:
        return "shared"
    if any(child.reaches_siblings for child in node.children):
        return "limiting the scope of a light or a sensor"
    if any(child.transform and usage.is_exclusive(child) for child in node.children):
        return "with several children, which the mode `all` would flatten"
    return "needed to position content"
