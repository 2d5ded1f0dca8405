"""Removes negative scales from a scene, by pushing each mirror down to the shapes below it.

A node's frame is either unchanged or *flipped*, which means mirrored along its own X axis. Each node gets the frame in
which its transform has no mirror. A shared node may be needed in both frames.
"""

from dataclasses import replace
from functools import cache

import numpy as np

from scenec.arrays import Floats
from scenec.scene import IDENTITY, Channel, Content, Mesh, Node, Scene, Shape, Skin, Transform
from scenec.scene.geometry import transformed, with_explicit_vertices
from scenec.spatial import rotation

_FLIP = np.diag([-1.0, 1, 1, 1])
_FLIP_QUATERNION = (1, -1, -1, 1)

_Variant = tuple[Node, bool]
"""A node, and whether its parent's frame is flipped."""


def has_foreign_mirrors(scene: Scene, native: str) -> bool:
    """Returns whether a scene has negative scales that must be removed before it is written in the format `native`.

    Those that were read from that same format are kept.
    """
    is_same_format = bool(scene.natives) and all(origin.format == native for origin in scene.natives)
    return not is_same_format and any(_has_mirror(node, native) for node in scene.nodes())


def _has_mirror(node: Node, native: str) -> bool:
    """Returns whether a node has a negative scale and was not read from the format `native`."""
    is_negative = node.transform is not None and min(node.transform.scale) < 0
    return is_negative and not (node.native and node.native.format == native)


def without_mirrors(scene: Scene, native: str) -> Scene:
    """Returns a scene without negative scales that looks and moves the same.

    Unmirrored shapes stay the same objects.
    """
    nodes: dict[_Variant, Node] = {}
    is_flipped: dict[Node, bool] = {}
    flipped = cache(_flipped)
    stack = [(node, False) for node in (*scene.roots, *scene.held)]
    while stack:
        old, parent_flipped = variant = stack.pop()
        if variant in nodes:
            continue
        nodes[variant] = new = old.copy()
        needs_change = parent_flipped or _has_mirror(old, native)
        is_flipped[new] = node_flipped = needs_change and parent_flipped != (np.prod(_scale_signs(old)) < 0)
        if needs_change and old.transform:
            new.transform = _unmirrored_transform(old, parent_flipped, node_flipped)
        if node_flipped:
            new.content = [item if _is_skinned(item, old) else flipped(item) for item in old.content]
        stack += [(child, node_flipped) for child in old.children] + [(other, False) for other in old.held]

    def any_variant(old: Node) -> Node:
        return nodes.get((old, False)) or nodes[old, True]

    @cache
    def skin_of(skin: Skin) -> Skin:
        joints = tuple(map(any_variant, skin.joints))
        binds = np.array([_FLIP if is_flipped[joint] else np.eye(4) for joint in joints]) @ skin.inverse_binds
        return replace(skin, joints=joints, inverse_binds=binds, root=skin.root and any_variant(skin.root))

    for new in nodes.values():
        new.children = [nodes[child, is_flipped[new]] for child in new.children]
        new.held = tuple(map(any_variant, new.held))
        new.skin = new.skin and skin_of(new.skin)

    def channels_of(channel: Channel) -> list[Channel]:
        variants = [
            (parent_flipped, nodes[channel.node, parent_flipped])
            for parent_flipped in (False, True)
            if (channel.node, parent_flipped) in nodes
        ]
        return [
            _unmirrored_channel(channel, new, parent_flipped, is_flipped[new])
            if parent_flipped or _has_mirror(channel.node, native)
            else replace(channel, node=new)
            for parent_flipped, new in variants
        ]

    clips = [replace(clip, channels=[new for c in clip.channels for new in channels_of(c)]) for clip in scene.clips]
    return replace(
        scene, roots=list(map(any_variant, scene.roots)), clips=clips, held=list(map(any_variant, scene.held))
    )


def _is_skinned(item: Content, node: Node) -> bool:
    return node.skin is not None and isinstance(item, Mesh) and item.joints is not None


def _flipped(item: Content) -> Content:
    """Mirrors a shape along X. Cameras and lights are returned unchanged, since they point along -Z either way."""
    return transformed(with_explicit_vertices(item), _FLIP) if isinstance(item, Shape) else item


def _scale_signs(node: Node) -> Floats:
    return np.where(np.less((node.transform or IDENTITY).scale, 0), -1.0, 1.0)


def _unmirrored_transform(node: Node, parent_flipped: bool, node_flipped: bool) -> Transform:
    old = node.transform or IDENTITY
    if old[3:] != IDENTITY[3:]:
        return Transform.from_matrix(
            (_FLIP if parent_flipped else np.eye(4)) @ old.matrix @ (_FLIP if node_flipped else np.eye(4))
        )
    parts = (
        _unmirrored_values(name, np.array(getattr(old, name)), node, parent_flipped, node_flipped)
        for name in Transform._fields[:3]
    )
    return Transform(*(tuple((part + 0.0).tolist()) for part in parts))


def _unmirrored_channel(channel: Channel, node: Node, parent_flipped: bool, node_flipped: bool) -> Channel:
    return replace(
        channel,
        node=node,
        values=_unmirrored_values(channel.property, channel.values, channel.node, parent_flipped, node_flipped),
    )


def _unmirrored_values(
    component: str, values: np.ndarray, node: Node, parent_flipped: bool, node_flipped: bool
) -> np.ndarray:
    """Converts translations, rotations or scales between coordinate frames that may be mirrored in X.

    Each conversion is linear, so it also applies to the tangents of cubic keyframes.
    """
    if component == "translation":
        return np.asarray(values * (-1 if parent_flipped else 1, 1, 1))
    if component == "scale":
        return np.asarray(values * _scale_signs(node))
    if component != "rotation":
        return values
    # Either no negative signs remain, or two do, which is a rotation by 180 degrees.
    half_turn = rotation.from_matrix(np.diag(_scale_signs(node) * (1 if parent_flipped == node_flipped else -1, 1, 1)))
    return rotation.multiply(values * _FLIP_QUATERNION if parent_flipped else values, half_turn)
