"""Turns a node through keys of roll, pitch and yaw."""

from itertools import pairwise

import numpy as np

from scenec import limits
from scenec.errors import InputError, UsageError, quoted, suggestion
from scenec.scene import IDENTITY, Channel, Node, Scene, Shape
from scenec.spatial import rotation
from scenec_plugins.globe.clips import PATCH_VIEW, play_along
from scenec_plugins.globe.options import SpinOptions

_LONGEST_STEP = 30  # degrees


def spin(scene: Scene, options: SpinOptions) -> Scene:
    """Adds a clip that turns the chosen node, or everything, through the keys."""
    keys = np.array([(key.time, key.roll, -key.pitch, key.yaw) for key in options.keys])
    parts = []
    for start, end in pairwise(keys):
        # Between two keys the turn takes the shorter arc, which for whole turns would be none.
        change = np.abs(end - start)[1:].max()
        steps = int(np.ceil(change / _LONGEST_STEP)) if change >= 360 else 1
        limits.KEYS.check(steps)
        parts.append(np.linspace(start, end, steps, endpoint=False))
    keys = np.concatenate([*parts, keys[-1:]])
    turns = rotation.from_turns(np.radians(keys[:, [1, 2, 3]]), "xzy")
    if not options.node and (view := next((root.transform for root in scene.roots if root.name == PATCH_VIEW), None)):
        turns = rotation.multiply(rotation.multiply(view.rotation, turns), rotation.invert(view.rotation))
    for node in _named(scene, options.node) if options.node else [_everything(scene)]:
        if any((c.node, c.property) == (node, "rotation") for clip in scene.clips for c in clip.channels):
            raise InputError(f"the node {quoted(node.name)} already turns")
        rest = node.transform or IDENTITY
        own = rotation.multiply(rest.rotation, turns)
        node.transform = rest._replace(rotation=tuple(own[0].tolist()))
        play_along(scene, "spin", [Channel(node, "rotation", keys[:, 0], own)])
    return scene


def _named(scene: Scene, name: str) -> list[Node]:
    if not (nodes := [node for node in scene.nodes() if node.name == name]):
        names = {node.name for node in scene.nodes() if node.name}
        raise UsageError(f"the scene has no node {quoted(name)}; {suggestion(name, names)}")
    return nodes


def _everything(scene: Scene) -> Node:
    def only_looks(root: Node) -> bool:
        items = [item for node in Scene([root]).nodes() for item in node.content]
        return bool(items) and not any(isinstance(item, Shape) for item in items)

    still = set(filter(only_looks, scene.roots))
    view = next((root.transform for root in still if root.name == PATCH_VIEW), None)
    pivot = Node(
        "spin",
        view and IDENTITY._replace(center=view.translation),
        children=[root for root in scene.roots if root not in still],
    )
    scene.roots = [pivot, *(root for root in scene.roots if root in still)]
    return pivot
