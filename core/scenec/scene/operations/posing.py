"""Bakes skins, morph targets and transforms into vertices, for formats that have no skins or no scene graph."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from scenec import limits
from scenec.arrays import Floats
from scenec.scene.geometry.compaction import ExplicitShape, without_unused_points
from scenec.scene.geometry.reshaping import morphed, skinned, transformed
from scenec.scene.geometry.tessellation import geometry_key, tessellate
from scenec.scene.graph import Scene
from scenec.scene.model.animation import Clip, Skin
from scenec.scene.model.mesh import Mesh
from scenec.scene.model.node import Content, Node, Shape
from scenec.scene.model.transform import IDENTITY, transforms_of
from scenec.spatial import affine


class BakedSkin(NamedTuple):
    """Records a skinned mesh, and the static mesh in its current pose that replaces it under a new root node."""

    holder: Node
    """The new node that contains the static mesh."""
    plain: Mesh
    """The static mesh."""
    node: Node
    """The node that contained the skinned mesh."""
    mesh: Mesh
    """The original skinned mesh."""
    skin: Skin
    """The skin that deformed the original mesh."""

    def over_time(self, scene: Scene, clip: Clip, times: Floats) -> Iterator[Mesh]:
        """Yields the deformed mesh at each of the given times in a clip."""
        weights = [c.at(times) for c in clip.channels if (c.node, c.property) == (self.node, "weights")]
        matrices = world_matrices(scene, self.skin.joints, clip, times) @ self.skin.inverse_binds
        for frame, joints in enumerate(matrices):
            yield skinned(morphed(self.mesh, weights[0][frame].tolist() if weights else self.node.weights), joints)


def world_matrices(scene: Scene, nodes: Sequence[Node], clip: Clip, times: Floats) -> Floats:
    """Returns the (times, nodes, 4, 4) world matrices of nodes in a clip. A shared node uses its first parent."""
    channels = {(channel.node, str(channel.property)): channel for channel in clip.channels}
    needed = set(nodes)
    order = scene.bottom_up()
    for node in order:
        if not needed.isdisjoint(node.children):
            needed.add(node)
    worlds: dict[Node, Floats] = {}
    parent_worlds: dict[Node, Floats] = {}
    for node in filter(needed.__contains__, reversed(order)):
        rest = node.transform or IDENTITY
        components = {
            name: channels[node, name].at(times) if (node, name) in channels else value
            for name, value in rest._asdict().items()
        }
        local = np.broadcast_to(affine.compose(**components), (len(times), 4, 4))
        worlds[node] = parent_worlds[node] @ local if node in parent_worlds else local
        parent_worlds |= dict.fromkeys(node.children, worlds[node])
    return np.stack([worlds[node] for node in nodes], axis=1)


def bake_skins(scene: Scene) -> tuple[Scene, list[BakedSkin]]:
    """Replaces each skinned mesh by a static mesh at the top level, in the current pose of its joints.

    Returns the new scene and a record of each replacement. The given scene is not modified.
    """
    if not any(node.skin for node in scene.nodes()):
        return scene, []
    scene = scene.copy()
    baked = []
    instances: defaultdict[Node, list[Floats]] = defaultdict(list)
    for node, world in scene.walk():
        instances[node].append(world)
    for node in list(instances):
        if skin := node.skin:
            worlds = world_matrices(scene, skin.joints, Clip(), np.zeros(1))[0]
            matrices = worlds @ skin.inverse_binds
            meshes = [item for item in node.content if isinstance(item, Mesh) and item.joints is not None]
            static_meshes = [skinned(morphed(mesh, node.weights), matrices) for mesh in meshes]
            for mesh in static_meshes:
                mesh.name = node.name or mesh.name
            holder = Node(content=[*static_meshes])
            skeletons = instances[skin.joints[0]]
            if len(instances[node]) == len(skeletons) > 1:  # The whole character is instanced.
                offsets = np.array(skeletons) @ np.linalg.pinv(worlds[0])
                scene.roots += [Node("", offset, [holder]) for offset in transforms_of(offsets)]
            else:
                scene.roots.append(holder)
            baked += [BakedSkin(holder, new, node, old, skin) for new, old in zip(static_meshes, meshes, strict=True)]
            node.content = [item for item in node.content if item not in meshes]
            node.skin = None
    return scene, baked


def check_instance_limit(scene: Scene) -> None:
    """Raises InputError if expanding a scene's instances into copies would generate too many triangles."""
    instance_counts = Counter(scene.roots)
    copies: Counter[object] = Counter()
    shapes: dict[object, Content] = {}
    for node in reversed(scene.bottom_up()):
        for child in node.shown:
            instance_counts[child] += instance_counts[node]
        for item in node.content:
            if isinstance(item, Shape):
                key = geometry_key(item)
                shapes[key] = item
                copies[key] += instance_counts[node]
    count = 0
    for key, item in shapes.items():
        if copies[key] > 1 and isinstance(item, Shape):
            count += (copies[key] - 1) * len(tessellate(item, shaded=False).indices)
            limits.GENERATED.check(count, advice="write a format that supports instancing, such as VRML or glTF")


def baked_to_world(shape: ExplicitShape, weights: Sequence[float], world: Floats) -> ExplicitShape:
    """Returns a shape whose vertices are morphed by `weights`, and then transformed by the 4 x 4 matrix `world`."""
    posed = morphed(shape, weights)
    return posed if np.array_equal(world, np.eye(4)) else transformed(posed, world)


def world_meshes(scene: Scene) -> Iterator[tuple[Node, Mesh]]:
    """Converts every visible shape to a mesh in world coordinates.

    Shapes are tessellated, unused vertices are removed, and skins and morph targets are applied in the rest pose. A
    shared shape gives one mesh for each instance.

    Args:
        scene: The scene, which is not modified.

    Yields:
        A node and the mesh of one of its shapes. A skinned mesh is paired with a new, unnamed node.

    Raises:
        InputError: The instances would generate more triangles than `SCENEC_MAX_GENERATED` allows.

    Example:
        ```python
        from scenec.scene import world_meshes
        from scenec.testing import cube, nested

        scene = nested(cube())  # It has two instances of the cube.
        assert [len(mesh.triangles) for node, mesh in world_meshes(scene)] == [12, 12]
        ```
    """
    check_instance_limit(scene)
    mesh_of = cache(lambda shape: without_unused_points(tessellate(shape)))
    for node, world in bake_skins(scene)[0].walk():
        for item in node.content:
            if isinstance(item, Shape) and len(mesh_of(item).indices):
                yield node, baked_to_world(mesh_of(item), node.weights, world)
