"""Merges a character's meshes into one surface in its rest pose."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from scenec.arrays import Floats, Integers
from scenec.humanoid import Body
from scenec.scene import Clip, Mesh, Motion, Node, Scene, Shape, tessellate
from scenec.scene.geometry import skinned
from scenec.scene.operations import world_matrices
from scenec.spatial import affine, rotation


class Surface(NamedTuple):
    """All the meshes of a character, merged."""

    points: Floats
    """The world positions of the vertices in the body's rest pose."""
    owners: Integers
    """The bone with the greatest influence on each vertex."""
    triangles: Integers
    """The triangles, excluding those of non-colliding meshes such as hair."""


def mesh_names(scene: Scene) -> list[str]:
    """Returns the names of a scene's shapes, of their nodes and of their materials."""
    shapes = ((node, item) for node in scene.nodes() for item in node.content if isinstance(item, Shape))
    return list(dict.fromkeys(name for node, item in shapes for name in _names_of(node, item) if name))


def _names_of(node: Node, shape: Shape) -> tuple[str, str, str]:
    return node.name, shape.name, shape.material.name


def merge_meshes(scene: Scene, body: Body, ignore: Collection[str]) -> Surface | None:
    """Merges the meshes that are skinned or attached to a body's bones. Returns None if none of them collides."""
    rows = {node: row for row, node in enumerate(body.rest.nodes)}
    worlds = dict(scene.walk())
    bone_of_node: dict[Node, int] = {}
    points, owners, triangles = [], [], []
    count = 0
    for node, world in worlds.items():
        bone = rows[node] if node in rows and body.rest.is_bone[rows[node]] else bone_of_node.get(node, -1)
        bone_of_node |= dict.fromkeys(node.children, bone)
        for item in (item for item in node.content if isinstance(item, Shape)):
            if node.skin and isinstance(item, Mesh) and item.joints is not None and item.joint_weights is not None:
                joints = node.skin.joints
                mesh = skinned(item, world_matrices(scene, joints, Clip(), np.zeros(1))[0] @ node.skin.inverse_binds)
                strongest = item.joints[np.arange(len(item.points)), item.joint_weights.argmax(axis=1)]
                owners.append(np.array([rows.get(joint, 0) for joint in joints])[strongest])
                points.append(mesh.points)
            elif bone >= 0:
                mesh = tessellate(item, shaded=False)
                owners.append(np.full(len(mesh.points), bone))
                points.append(affine.apply(world, mesh.points))
            else:
                continue
            if not any(name in ignore for name in _names_of(node, item)):
                triangles.append(mesh.triangles.astype(np.intp) + count)
            count += len(mesh.points)
    if not triangles:
        return None
    owner = np.concatenate(owners)
    # The body's rest pose may differ from the pose in which the scene was saved.
    positions, rotations = (part[:, 0] for part in Motion.of(scene).world)
    change = rotation.multiply(body.rest_rotations, rotation.invert(rotations))[owner]
    at_rest = body.rest_positions[owner] + rotation.rotate(change, np.concatenate(points) - positions[owner])
    return Surface(at_rest, owner, np.concatenate(triangles))
