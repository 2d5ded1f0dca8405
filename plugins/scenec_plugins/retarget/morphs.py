"""Animates a character's morph targets from the face weights of a clip."""

from collections.abc import Iterator

import numpy as np

from scenec.humanoid import FaceTable, map_face_weights
from scenec.scene import Channel, Face, Mesh, Node, Scene


def face_channels(face: Face, scene: Scene, given: FaceTable) -> tuple[list[Channel], list[str]]:
    """Converts facial animation to a morph weights channel per node. Also returns the morphs that the target lacks."""
    controls = {node: node_controls for node in scene.nodes() if (node_controls := dict(_controls_of(node)))}
    weights, unused = map_face_weights(
        face, {name for node_controls in controls.values() for name in node_controls}, given
    )
    channels = []
    for node, node_controls in controls.items():
        if names := [name for name in node_controls if name in weights]:
            factors = np.array([node_controls[name] for name in names])
            values = np.where(
                factors.any(axis=0), np.array([weights[name] for name in names]).T @ factors, node.weights or 0.0
            )
            channels.append(Channel(node, "weights", face.times, values))
    return channels, unused


def _controls_of(node: Node) -> Iterator[tuple[str, np.ndarray]]:
    """Yields each morph name and expression name of a node, with the weight that it gives to each morph target."""
    mesh = next((item for item in node.content if isinstance(item, Mesh) and item.morphs), None)
    if not mesh:
        return
    yield from zip(mesh.morph_names, np.eye(len(mesh.morphs)), strict=False)
    for name, binds in (node.expressions or {}).items():
        yield name, np.array([binds.get(number, 0.0) for number in range(len(mesh.morphs))])
