"""Expresses a node's transform as a chain of glTF nodes, since glTF has no centre of rotation and no shear."""

from typing import NamedTuple

import numpy as np

from scenec.scene import IDENTITY, Node, Transform
from scenec.spatial import rotation
from scenec_plugins.gltf.native import Json, NodeData


class NodeChain(NamedTuple):
    """The nested glTF nodes that together represent one node of the scene."""

    entries: list[Json]
    """The glTF nodes, from the outermost to the innermost. Translation and rotation channels target the first."""
    scaled: int = 0
    """The position in `entries` of the node that scale channels target."""


def chain_of(node: Node, *, is_animated: bool) -> NodeChain:
    """Returns the nested glTF nodes that together have a scene node's transform.

    The transform is T C R Q S Q^-1 C^-1, for translation T, centre C, rotation R, scale orientation Q and scale S. A
    static transform needs one node, or two if it has shear. An animated transform also needs a separate node for its
    centre.
    """
    transform = node.transform
    if transform is None:
        return NodeChain([{}])
    translation, quaternion, scale, axes, center = transform
    is_sheared = tuple(axes) != IDENTITY.rotation and (is_animated or min(scale) != max(scale))
    if not is_sheared and not any(center):
        original = node.native.matrix if isinstance(node.native, NodeData) else None
        return NodeChain(
            [
                {"matrix": original[1]}
                if original and original[0] is transform and not is_animated
                else _entry(transform)
            ]
        )
    axes = axes if is_sheared else IDENTITY.rotation
    inverse_axes = _numbers(rotation.invert(axes))
    if not is_animated:
        outer = _entry(
            Transform(_numbers(transform.matrix[:3, 3]), _numbers(rotation.multiply(quaternion, axes)), scale)
        )
        return NodeChain([outer, _entry(Transform(rotation=inverse_axes))] if is_sheared else [outer])
    inner = _entry(Transform(_numbers(rotation.to_matrix(inverse_axes) @ np.negative(center)), inverse_axes))
    pivot = _numbers(np.add(translation, center))
    if not is_sheared:
        return NodeChain([_entry(Transform(pivot, quaternion, scale)), inner])
    return NodeChain([_entry(Transform(pivot, quaternion)), _entry(Transform(rotation=axes, scale=scale)), inner], 1)


def _numbers(array: np.ndarray) -> tuple[float, ...]:
    return tuple((array + 0.0).tolist())


def _entry(transform: Transform) -> Json:
    components = zip(("translation", "rotation", "scale"), transform, IDENTITY, strict=False)
    entry = {name: list(values) for name, values, default in components if tuple(values) != default}
    if "rotation" in entry:
        entry["rotation"] = [min(max(value, -1), 1) for value in transform.rotation]
    return entry
