"""Animates a node's rotation through roll, pitch and yaw keyframes."""

from itertools import pairwise

import numpy as np

from scenec import limits
from scenec.errors import InputError, UsageError, quoted, suggestion
from scenec.scene import IDENTITY, Channel, Node, Scene, Shape
from scenec.spatial import rotation
from scenec.stages import Context
from scenec_plugins.globe.clips import PATCH_VIEW, add_to_shared_clip
from scenec_plugins.globe.options import SpinOptions

_MAX_STEP = 30  # degrees


def add_spin(scene: Scene, options: SpinOptions, context: Context) -> Scene:
    """Adds an animation that rotates the chosen node, or all geometry, through the keyframes."""
    keyframes = np.array([(key.time, key.roll, -key.pitch, key.yaw) for key in options.keys])
    parts = []
    for start, end in pairwise(keyframes):
        # Interpolation takes the shorter arc, so a full revolution needs intermediate keyframes.
        change = np.abs(end - start)[1:].max()
        steps = int(np.ceil(change / _MAX_STEP)) if change >= 360 else 1
        limits.KEYS.check(steps)
        parts.append(np.linspace(start, end, steps, endpoint=False))
    keyframes = np.concatenate([*parts, keyframes[-1:]])
    rotations = rotation.from_turns(np.radians(keyframes[:, [1, 2, 3]]), "xzy")
    if not options.node and (view := next((root.transform for root in scene.roots if root.name == PATCH_VIEW), None)):
        rotations = rotation.multiply(rotation.multiply(view.rotation, rotations), rotation.invert(view.rotation))
    for node in _nodes_named(scene, options.node) if options.node else [_add_pivot(scene)]:
        if any((c.node, c.property) == (node, "rotation") for clip in scene.clips for c in clip.channels):
            raise InputError(f"the node {quoted(node.name)} already has an animated rotation")
        rest = node.transform or IDENTITY
        local = rotation.multiply(rest.rotation, rotations)
        node.transform = rest._replace(rotation=tuple(local[0].tolist()))
        add_to_shared_clip(scene, "spin", [Channel(node, "rotation", keyframes[:, 0], local)])
    return scene


def _nodes_named(scene: Scene, name: str) -> list[Node]:
    if not (nodes := [node for node in scene.nodes() if node.name == name]):
        names = {node.name for node in scene.nodes() if node.name}
        raise UsageError(f"the scene has no node {quoted(name)}; {suggestion(name, names)}")
    return nodes


def _add_pivot(scene: Scene) -> Node:
    """Moves the scene's root nodes under a new pivot node, and returns the pivot.

    A root stays where it is if it contains only things other than shapes, such as cameras and lights.
    """

    def is_view_only(root: Node) -> bool:
        items = [item for node in Scene([root]).nodes() for item in node.content]
        return bool(items) and not any(isinstance(item, Shape) for item in items)

    still = set(filter(is_view_only, scene.roots))
    view = next((root.transform for root in still if root.name == PATCH_VIEW), None)
    pivot = Node(
        "spin",
        view and IDENTITY._replace(center=view.translation),
        children=[root for root in scene.roots if root not in still],
    )
    scene.roots = [pivot, *(root for root in scene.roots if root in still)]
    return pivot
