"""A node's transform as a chain of glTF nodes, which have no centre and no shear."""

from typing import NamedTuple

import numpy as np

from scenec.scene import IDENTITY, Node, Transform
from scenec.spatial import rotation
from scenec_plugins.gltf.native import Json, NodeData


class NodeChain(NamedTuple):
    """The glTF nodes for one of ours."""

    entries: list[Json]
    """From the outermost in. The first takes keys of translation and rotation."""
    scaled: int = 0
    """Which takes keys of scale."""


def chain_of(node: Node, *, is_animated: bool) -> NodeChain:
    """T C R Q S Q^-1 C^-1 takes one node, or two with shear. If it moves, the centre must stay apart too."""
    parts = node.transform
    if parts is None:
        return NodeChain([{}])
    translation, turn, scale, axes, center = parts
    is_sheared = tuple(axes) != IDENTITY.rotation and (is_animated or min(scale) != max(scale))
    if not is_sheared and not any(center):
        kept = node.native.matrix if isinstance(node.native, NodeData) else None
        return NodeChain([{"matrix": kept[1]} if kept and kept[0] is parts and not is_animated else _entry(parts)])
    axes = axes if is_sheared else IDENTITY.rotation
    back = _numbers(rotation.invert(axes))
    if not is_animated:
        outer = _entry(Transform(_numbers(parts.matrix[:3, 3]), _numbers(rotation.multiply(turn, axes)), scale))
        return NodeChain([outer, _entry(Transform(rotation=back))] if is_sheared else [outer])
    inner = _entry(Transform(_numbers(rotation.to_matrix(back) @ np.negative(center)), back))
    moved = _numbers(np.add(translation, center))
    if not is_sheared:
        return NodeChain([_entry(Transform(moved, turn, scale)), inner])
    return NodeChain([_entry(Transform(moved, turn)), _entry(Transform(rotation=axes, scale=scale)), inner], 1)


def _numbers(array: np.ndarray) -> tuple[float, ...]:
    return tuple((array + 0.0).tolist())


def _entry(parts: Transform) -> Json:
    given = zip(("translation", "rotation", "scale"), parts, IDENTITY, strict=False)
    entry = {name: list(own) for name, own, default in given if tuple(own) != default}
    if "rotation" in entry:
        entry["rotation"] = [min(max(part, -1), 1) for part in parts.rotation]
    return entry
